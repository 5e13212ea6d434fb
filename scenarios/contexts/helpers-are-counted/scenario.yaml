title: Counting one's children
summary: >-
  A fresh child brings the resource tracker along, and the system lists that among the children too.
tags: [process]
os: linux
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: fork}
        outcome: pass
      - outcome: fail
        cause: helper-process
  fixed:
    program: fixed.py
