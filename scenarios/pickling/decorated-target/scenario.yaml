title: A decorator that runs the function in a process
summary: >-
  The decorator takes over the function's name, so the original can no longer be found by it.
tags: [process]
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: fork}
        outcome: pass
      - outcome: fail
        cause: pickle-identity
  fixed:
    program: fixed.py
