title: A Pool worker that dies with its task
summary: >-
  The worker ends without a word, as after a crash in native code. The Pool replaces it and waits for the
  lost task.
tags: [pool, hang]
variants:
  broken:
    program: broken.py
    expect:
      - outcome: hang
        cause: worker-died
  fixed:
    program: fixed.py
