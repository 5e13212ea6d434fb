title: "Tenacity: a RetryError raised in a worker"
summary: It holds the last attempt as a Future, with its lock. With reraise, the original exception comes back.
library: tenacity
references:
  - https://github.com/jd/tenacity/issues/429
  - https://github.com/jd/tenacity/issues/147
tags: [libraries]
python: ">=3.10"
requires: [tenacity==9.2.1]
variants:
  broken:
    program: broken.py
    expect:
      - outcome: fail
        cause: exception-not-picklable
  fixed:
    program: fixed.py
