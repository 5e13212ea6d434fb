title: A Queue that is reached through a global
summary: >-
  A fresh child makes a Queue of its own and answers into that. The parent waits on the other one.
tags: [queue, hang]
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: fork}
        outcome: pass
      # A deadlock cannot be proved on macOS.
      - when: {os: macos}
        outcome: hang
        cause: timed-out
      - outcome: hang
        cause: deadlock
  fixed:
    program: fixed.py
