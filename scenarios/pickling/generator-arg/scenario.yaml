title: A generator inside a Process argument
summary: >-
  A dataset keeps a running generator and is handed to a worker. On Windows the last line of the log is
  the child's EOFError, which only follows from it.
references:
  - https://github.com/fizyr/keras-retinanet/issues/967
tags: [founding, process]
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: fork}
        outcome: pass
      - when: {os: windows}
        outcome: fail
        cause: generator
        symptoms: [truncated-handoff]
      - outcome: fail
        cause: generator
  fixed:
    program: fixed.py
