title: A global that is set under the main guard
summary: >-
  The model is loaded once in the parent and reached through a global. A fresh worker sees only None.
tags: [pool]
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: fork}
        outcome: pass
      - outcome: fail
        cause: state-not-inherited
  fixed:
    program: fixed.py
