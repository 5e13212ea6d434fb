title: An attribute of a Queue's subclass
summary: >-
  Queue.__getstate__ sends only what a Queue needs, so the subclass arrives without its own attribute.
tags: [process, queue]
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: fork}
        outcome: pass
      - outcome: fail
        cause: attribute-lost-in-pickle
  fixed:
    program: fixed.py
