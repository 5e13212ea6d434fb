title: "lxml: an element handed to a process"
summary: An element is a view of a tree in C, and cannot be pickled. Send its text.
library: lxml
references:
  - https://github.com/flairNLP/fundus/pull/655
tags: [libraries]
python: ">=3.9"
requires: [lxml==6.2.1]
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: fork}
        outcome: pass
      - outcome: fail
        cause: unpicklable-object
  fixed:
    program: fixed.py
