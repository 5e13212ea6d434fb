title: "pandas: the rows of itertuples as tasks"
summary: Their class is made anew by each call, so pickle cannot find it. Plain tuples cross.
library: pandas
references:
  - https://github.com/pandas-dev/pandas/issues/11791
tags: [libraries]
python: ">=3.11"
requires: [pandas==3.1.2]
timeout: 90
variants:
  broken:
    program: broken.py
    expect:
      - outcome: fail
        cause: pickle-identity
  fixed:
    program: fixed.py
