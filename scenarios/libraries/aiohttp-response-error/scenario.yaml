title: "aiohttp: a ClientResponseError raised in a worker"
summary: The exception holds the response's headers, which cannot be pickled, so the parent never learns the status.
library: aiohttp
references:
  - https://github.com/aio-libs/multidict/issues/499
tags: [libraries]
python: ">=3.10"
requires: [aiohttp==3.14.5]
timeout: 60
variants:
  broken:
    program: broken.py
    expect:
      - outcome: fail
        cause: exception-not-picklable
  fixed:
    program: fixed.py
