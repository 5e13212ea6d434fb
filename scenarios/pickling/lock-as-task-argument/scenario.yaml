title: A multiprocessing lock as a task argument
summary: >-
  A lock can be handed over while a process starts, but not through a Pool's task queue. A Manager's lock
  can.
tags: [pool, manager]
variants:
  broken:
    program: broken.py
    expect:
      - outcome: fail
        cause: inheritance-only
  fixed:
    program: fixed.py
