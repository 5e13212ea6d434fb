title: An open file as a Process argument
summary: >-
  A forked child inherits the descriptor. A fresh one needs the path.
tags: [process]
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: fork}
        outcome: pass
      - outcome: fail
        cause: unpicklable-object
  fixed:
    program: fixed.py
