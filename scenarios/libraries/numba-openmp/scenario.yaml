title: "Numba: a parallel function before and after a fork"
summary: >-
  Where GNU OpenMP is installed, Numba runs on it, and ends a forked child that calls a parallel function.
  The forksafe threading layer does not.
library: numba
references:
  - https://github.com/camUrban/PteraSoftware/pull/287
tags: [libraries]
python: ">=3.10"
requires: [numba==0.68.1]
timeout: 120
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: fork, os: linux, runner: local}  # the slim images have no GNU OpenMP
        outcome: fail
        cause: fork-unsafe-runtime
  fixed:
    program: fixed.py
