title: "pathos: a lambda crosses, but its globals do not"
summary: dill sends the function's code and leaves the names that it looks up. Pass what it needs as arguments.
library: pathos
references:
  - https://github.com/uqfoundation/pathos/issues/65
  - https://github.com/uqfoundation/pathos/issues/129
tags: [libraries]
python: ">=3.9"
requires: [pathos==0.3.5]
timeout: 60
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: fork}
        outcome: pass
      - outcome: fail
        cause: state-not-inherited
  fixed:
    program: fixed.py
