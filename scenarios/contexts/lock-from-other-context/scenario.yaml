title: A default lock given to a spawn context's process
summary: >-
  The lock comes from the default context and the process from spawn. That breaks only where the default
  is fork.
tags: [process]
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: fork}
        outcome: fail
        cause: context-mismatch
      - when: {start_method: forkserver}
        outcome: untested
  fixed:
    program: fixed.py
    expect:
      - when: {start_method: [fork, forkserver]}
        outcome: untested
