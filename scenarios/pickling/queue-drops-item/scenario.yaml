title: A Queue silently drops an item
summary: >-
  A background thread pickles what is put on a Queue. When that fails it prints a traceback and goes on,
  and the program exits 0 with an item lost.
tags: [queue]
variants:
  broken:
    program: broken.py
    expect:
      - outcome: fail
        cause: generator
  fixed:
    program: fixed.py
