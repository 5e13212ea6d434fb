title: A Pool task that the worker cannot find
summary: >-
  The worker dies while it reads the task, so the task is lost and apply() waits for ever.
tags: [pool, hang]
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: fork}
        outcome: pass
      - outcome: hang
        cause: main-not-importable
  fixed:
    program: fixed.py
