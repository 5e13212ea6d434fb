package: pandarallel==1.6.5
summary: It splits an operation of pandas over a Pool, for which it asks for spawn on Windows and for fork elsewhere.
tags: [projects]
tests: [tests/test_pandarallel.py]
keyword: test_series_map and named and 1000
requires: ["pandas<3"]
expect:
  - when: {runner: wine}
    outcome: unsupported
    reason: under Wine it finds and uses Linux's /dev/shm, which Windows lacks
  - when: {start_method: [spawn, forkserver]}
    outcome: untested
