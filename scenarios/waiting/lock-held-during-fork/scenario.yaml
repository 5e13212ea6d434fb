title: A lock that another thread holds during a fork
summary: >-
  The child gets a copy of the locked lock, but not of the thread that would release it. Only fork hangs.
tags: [process, hang]
variants:
  broken:
    program: broken.py
    expect:
      # A deadlock cannot be proved on macOS.
      - when: {start_method: fork, os: macos}
        outcome: hang
        cause: timed-out
      - when: {start_method: fork}
        outcome: hang
        cause: deadlock
  fixed:
    program: fixed.py
