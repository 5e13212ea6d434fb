title: A wait that is shorter than the child's start
summary: >-
  A fresh child imports the script first, which here takes longer than the parent will wait.
tags: [process, queue]
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: fork}
        outcome: pass
      # A newer fork server imports the script before it starts the first child, while start() waits.
      - when: {start_method: forkserver, python: ">=3.13"}
        outcome: [pass, fail]
        cause: slow-start
      - outcome: fail
        cause: slow-start
  fixed:
    program: fixed.py
