title: Writing to a pipe whose reader has left
summary: >-
  The reader takes one message and exits. Here the broken pipe is the cause itself, not a symptom.
tags: [pipe]
variants:
  broken:
    program: broken.py
    expect:
      - outcome: fail
        cause: broken-pipe
  fixed:
    program: fixed.py
