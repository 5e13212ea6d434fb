title: A lambda given to Pool.map
summary: >-
  A Pool pickles every task, whatever the start method, so this is not a portability bug.
tags: [pool]
variants:
  broken:
    program: broken.py
    expect:
      - outcome: fail
        cause: lambda
  fixed:
    program: fixed.py
