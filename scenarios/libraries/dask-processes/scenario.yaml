title: "Dask: a bag computed with no main guard"
summary: >-
  A bag's scheduler, like a distributed Client, starts its workers by spawn on every system, so each runs the
  script again.
library: dask
references:
  - https://github.com/dask/distributed/issues/2520
tags: [libraries]
python: ">=3.11"
requires: [dask==2026.11.0]
timeout: 60
variants:
  broken:
    program: broken.py
    expect:
      - outcome: fail
        cause: missing-main-guard
  fixed:
    program: fixed.py
    expect:
      - when: {start_method: spawn}
        outcome: pass
      - outcome: untested  # Dask asks for spawn
