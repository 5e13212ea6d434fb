title: A file descriptor as a Process argument
summary: >-
  The number crosses, but the open file does not.
tags: [process]
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: fork}
        outcome: pass
      - outcome: fail
        cause: descriptor-not-inherited
  fixed:
    program: fixed.py
