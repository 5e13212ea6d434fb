title: A child that fails while its parent exits 0
summary: >-
  join() does not pass an error on. The start method has nothing to do with it.
tags: [process]
variants:
  broken:
    program: broken.py
    expect:
      - outcome: fail
        cause: ordinary-error
  fixed:
    program: fixed.py
