title: A child that waits for its sibling
summary: >-
  A Process object is of use only in the process that started it. A fresh child has none at all.
tags: [process]
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: fork}
        outcome: fail
        cause: not-a-child
      - outcome: fail
        cause: state-not-inherited
  fixed:
    program: fixed.py
