title: A pipe end that the child inherits
summary: >-
  The child reads until the pipe closes, but under fork it holds a copy of the writing end itself.
tags: [pipe, hang]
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
