title: An exception that carries a connection
summary: >-
  The worker cannot pickle its exception, so the parent gets an error about pickling in place of the real
  one.
tags: [executor]
python: ">=3.7"
variants:
  broken:
    program: broken.py
    expect:
      - outcome: fail
        cause: exception-not-picklable
  fixed:
    program: fixed.py
