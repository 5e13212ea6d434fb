title: A child that polls a module-level Event
summary: >-
  A fresh child makes an Event of its own when it imports the script, and polls it for ever. Polling
  cannot be proved to hang, so this one waits for its deadline.
tags: [process, hang]
timeout: 60
variants:
  broken:
    program: broken.py
    timeout: 10  # it is waited out
    expect:
      - when: {start_method: fork}
        outcome: pass
      - outcome: hang
        cause: state-not-inherited
  fixed:
    program: fixed.py
