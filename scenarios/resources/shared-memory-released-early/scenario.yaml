title: Shared memory released before the child opens it
summary: >-
  The child opens the block by name, and the parent has removed it by then.
tags: [process]
python: ">=3.8"
variants:
  broken:
    program: broken.py
    expect:
      - outcome: fail
        cause: shared-memory
  fixed:
    program: fixed.py
