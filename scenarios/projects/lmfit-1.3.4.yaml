package: lmfit==1.3.4
summary: Its brute-force search can spread the grid over the workers of SciPy's Pool.
tags: [projects]
tests: ["tests/test_brute.py::test_nfev_workers"]
