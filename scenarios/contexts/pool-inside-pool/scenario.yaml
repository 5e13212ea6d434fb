title: A Pool inside a Pool's worker
summary: >-
  Pool workers are daemonic, and may not have children under any method.
tags: [pool]
variants:
  broken:
    program: broken.py
    expect:
      - outcome: fail
        cause: daemon-children
  fixed:
    program: fixed.py
