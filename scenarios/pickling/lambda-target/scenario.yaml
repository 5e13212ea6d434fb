title: A lambda as the Process target
summary: >-
  Fork never pickles a target, so a lambda works there and nowhere else.
tags: [process]
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: fork}
        outcome: pass
      - outcome: fail
        cause: lambda
  fixed:
    program: fixed.py
