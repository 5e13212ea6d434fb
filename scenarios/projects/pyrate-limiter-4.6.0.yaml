package: pyrate-limiter==4.6.0
summary: The workers of a ProcessPoolExecutor share one rate limit, through a Manager's list and a lock.
tags: [projects]
tests: ["tests/test_multiprocessing.py::test_mp_bucket_failures"]
