title: A Process subclass that holds a threading lock
summary: >-
  Starting a subclass pickles the whole instance. Python names only the first attribute that fails; there
  are two.
tags: [process]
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
