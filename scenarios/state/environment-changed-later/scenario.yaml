title: An environment variable that changes after the first process
summary: >-
  The fork server keeps the environment that it was started with, so the second pool still sees the first
  language.
tags: [pool]
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: forkserver}
        outcome: diverged
        cause: stale-forkserver
  fixed:
    program: fixed.py
