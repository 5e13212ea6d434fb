title: An exception whose __init__ takes other arguments
summary: >-
  The parent cannot rebuild the worker's exception. That kills the Pool's result thread, and map() waits
  for ever.
tags: [pool, hang]
variants:
  broken:
    program: broken.py
    expect:
      - outcome: hang
        cause: exception-not-picklable
  fixed:
    program: fixed.py
