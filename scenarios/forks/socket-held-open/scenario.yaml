title: A socket that the child only holds open
summary: >-
  The child never uses the socket. But a connection ends only when every process has closed it, so the other end
  waits.
tags: [process]
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: fork}
        outcome: fail
        cause: shared-after-fork
  fixed:
    program: fixed.py
