title: A function defined under the main guard
summary: >-
  The child imports the script but skips the guarded block, so the function is not there. A notebook cell
  fails the same way.
tags: [executor]
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: fork}
        outcome: pass
      - outcome: fail
        cause: main-not-importable
        symptoms: [worker-died]
  fixed:
    program: fixed.py
