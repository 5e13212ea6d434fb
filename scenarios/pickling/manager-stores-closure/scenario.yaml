title: A closure stored in a Manager's dict
summary: >-
  A Manager's objects live in a server process, so every value is pickled on its way there.
tags: [manager]
variants:
  broken:
    program: broken.py
    expect:
      - outcome: fail
        cause: local-object
  fixed:
    program: fixed.py
