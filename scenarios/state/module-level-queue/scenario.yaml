title: A Queue that is reached through a global
summary: >-
  A fresh child makes a Queue of its own and answers into that. The parent waits on the other one.
tags: [queue, hang]
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: fork}
        outcome: pass
      - outcome: hang
        cause: state-not-inherited
  fixed:
    program: fixed.py
