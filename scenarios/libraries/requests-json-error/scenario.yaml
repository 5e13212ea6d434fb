title: "Requests: a JSONDecodeError raised in a worker"
summary: Before 2.32 the exception cannot be rebuilt in the parent, so one bad reply breaks the whole pool.
library: requests
references:
  - https://github.com/psf/requests/issues/6628
  - https://github.com/psf/requests/pull/6629
tags: [libraries]
python: ">=3.8"
requires: [requests==2.31.0]
timeout: 60
variants:
  broken:
    program: parse.py
    expect:
      - outcome: fail
        cause: exception-not-picklable
  fixed:
    program: parse.py
    requires: [requests==2.32.2]  # 2.32.0 and 2.32.1 are yanked
