title: A program that a debugger runs in a module of its own making
summary: >-
  As pdb did before Python 3.13, the tool leaves __spec__ out of __main__, and multiprocessing reads it.
tags: [process]
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: fork}
        outcome: pass
      - outcome: fail
        cause: main-without-spec
  fixed:
    program: fixed.py
