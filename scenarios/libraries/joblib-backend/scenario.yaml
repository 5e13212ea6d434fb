title: "joblib: a lambda with the multiprocessing backend"
summary: That backend uses plain pickle. The default one, loky, sends functions by value, and starts workers in its own way.
library: joblib
references:
  - https://github.com/econ-ark/HARK/pull/377
  - https://github.com/joblib/joblib/pull/803
tags: [libraries]
python: ">=3.10"
requires: [joblib==1.6.0]
timeout: 60
variants:
  broken:
    program: broken.py
    expect:
      - outcome: fail
        cause: lambda
  fixed:
    program: fixed.py
    expect:
      - outcome: untested  # loky uses none of the three methods
