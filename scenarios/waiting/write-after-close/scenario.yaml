title: Writing to a pipe whose reader has left
summary: >-
  The reader takes one message and exits. Here the broken pipe is the cause itself, not a symptom.
tags: [pipe]
variants:
  broken:
    program: broken.py
    expect:
      # There join() can return while the child still has the pipe open.
      - when: {start_method: forkserver, python: "3.6"}
        outcome: [fail, pass]
        cause: broken-pipe
      - outcome: fail
        cause: broken-pipe
  fixed:
    program: fixed.py
