title: set_start_method at module level
summary: >-
  The call runs again when the child imports the script, where the method is set already. The script pins
  spawn, so all three runs are alike.
tags: [process]
variants:
  broken:
    program: broken.py
    expect:
      - outcome: fail
        cause: start-method-already-set
  fixed:
    program: fixed.py
    expect:
      - when: {start_method: [fork, forkserver]}
        outcome: untested
