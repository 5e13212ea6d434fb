title: A task that is never sent and never missed
summary: >-
  apply_async keeps the pickling error for a get() that nobody calls. Nothing is printed, nothing is done,
  and the program exits 0.
tags: [pool]
variants:
  broken:
    program: broken.py
    expect:
      - outcome: fail
        cause: local-object
  fixed:
    program: fixed.py
