title: A client in a Pool's initargs
summary: >-
  Initializer arguments are inherited under fork and pickled otherwise. The lock is three levels down,
  inside a queue.Queue.
tags: [pool]
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: fork}
        outcome: pass
      - outcome: fail
        cause: lock
  fixed:
    program: fixed.py
