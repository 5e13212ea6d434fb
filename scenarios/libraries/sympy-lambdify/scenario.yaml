title: "SymPy: a lambdified function handed to a process"
summary: lambdify compiles a function that no module names. The expression crosses, so lambdify it in the worker.
library: sympy
references:
  - https://github.com/pysb/pysb/issues/478
tags: [libraries]
python: ">=3.9"
requires: [sympy==1.14.0]
timeout: 90
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: fork}
        outcome: pass
      - outcome: fail
        cause: pickle-identity
  fixed:
    program: fixed.py
