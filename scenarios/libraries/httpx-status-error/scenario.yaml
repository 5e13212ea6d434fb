title: "HTTPX: an HTTPStatusError raised in a worker"
summary: The exception pickles, but cannot be rebuilt without its keyword arguments, and that breaks the whole pool.
library: httpx
references:
  - https://github.com/encode/httpx/issues/1990
  - https://github.com/encode/httpx/pull/3207
tags: [libraries]
python: ">=3.10"
requires: [httpx==0.29.0]
timeout: 60
variants:
  broken:
    program: broken.py
    expect:
      - outcome: fail
        cause: exception-not-picklable
  fixed:
    program: fixed.py
