title: "Requests: forked workers share a Session's connection"
summary: The parent's open connection is in every worker's pool, so their requests and replies mix on one socket.
library: requests
references:
  - https://github.com/psf/requests/issues/1906
tags: [libraries]
python: ">=3.10"
requires: [requests==2.34.2]
timeout: 60
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: fork}
        outcome: diverged
        cause: shared-after-fork
  fixed:
    program: fixed.py
