package: lmfit==1.3.4
summary: Its brute-force search can spread the grid over the workers of SciPy's Pool.
tags: [projects]
tests: ["tests/test_brute.py::test_nfev_workers"]
expect:
  - when: {os: [linux, macos], python: "<3.14", start_method: [fork, spawn]}  # SciPy asks for forkserver
    outcome: untested
