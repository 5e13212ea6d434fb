title: A lock that each import makes
summary: >-
  Each fresh child makes a semaphore of its own as it imports. One that is terminated, as a Pool's workers are,
  never removes it.
tags: [process]
os: [linux, macos]
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: fork}
        outcome: pass
      - when: {start_method: forkserver}  # some releases import the main module once, in the server
        outcome: [pass, diverged]
      - outcome: diverged
        cause: import-side-effect
  fixed:
    program: fixed.py
