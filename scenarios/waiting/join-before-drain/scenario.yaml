title: Joining a process before reading its Queue
summary: >-
  The child cannot exit until its data is read, and the parent will not read until the child has exited.
tags: [queue, hang]
variants:
  broken:
    program: broken.py
    expect:
      # A deadlock cannot be proved on macOS.
      - when: {os: macos}
        outcome: hang
        cause: timed-out
      - outcome: hang
        cause: deadlock
  fixed:
    program: fixed.py
