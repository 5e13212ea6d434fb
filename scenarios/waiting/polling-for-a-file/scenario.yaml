title: A parent that polls for a file that never comes
summary: >-
  The child writes another name than the parent looks for. Polling cannot be proved to hang, so this one
  waits for its deadline.
tags: [process, hang]
timeout: 60
variants:
  broken:
    program: broken.py
    timeout: 6  # it is waited out
    expect:
      - outcome: hang
        cause: timed-out
  fixed:
    program: fixed.py
