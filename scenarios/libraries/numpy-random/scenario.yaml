title: "NumPy: forked workers draw the same numbers"
summary: A fork copies the generator's state, and NumPy does not seed it again. Give each worker a child generator.
library: numpy
references:
  - https://github.com/numpy/numpy/issues/9650
  - https://github.com/numpy/numpy/issues/14729
tags: [libraries]
python: ">=3.11,<3.15"
requires: [numpy==2.4.6]
timeout: 60
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: fork}
        outcome: diverged
        cause: duplicated-random-state
  fixed:
    program: fixed.py
