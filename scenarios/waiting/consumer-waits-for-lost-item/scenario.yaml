title: A consumer that waits for an item that was never sent
summary: >-
  The item holds a lock, so the Queue's feeder thread drops it. The consumer waits for ever.
tags: [queue, hang]
variants:
  broken:
    program: broken.py
    expect:
      - outcome: hang
        cause: lock
  fixed:
    program: fixed.py
