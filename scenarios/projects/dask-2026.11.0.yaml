package: dask==2026.11.0
summary: Its process scheduler runs a task graph in workers that it spawns, or in a pool of the caller's.
tags: [projects]
tests: [dask/tests/test_multiprocessing.py]
keyword: test_reuse_pool or test_errors_propagate
