title: A __getattr__ that recurses while unpickling
summary: >-
  Unpickling looks for __setstate__ before any attribute exists. The child dies, and the parent exits 0.
tags: [process]
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: fork}
        outcome: pass
      - outcome: fail
        cause: unpickle-failed
  fixed:
    program: fixed.py
