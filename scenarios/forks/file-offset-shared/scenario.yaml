title: A file that parent and child both read
summary: >-
  A fork shares the file's offset. The child looks at the end of the file, and the parent then finds
  nothing left to read.
tags: [process]
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: fork}
        outcome: diverged
        cause: shared-after-fork
  fixed:
    program: fixed.py
