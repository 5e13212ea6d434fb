title: A plugin loaded from a path
summary: >-
  The parent loads a module from a file that is not on sys.path. The child looks for it by name.
tags: [process]
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: fork}
        outcome: pass
      - outcome: fail
        cause: child-import-error
  fixed:
    program: fixed.py
