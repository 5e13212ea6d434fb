package: joblib==1.6.0
summary: Parallel runs tasks in loky's workers, or in a multiprocessing pool with the default method.
tags: [projects]
tests: [joblib/test/test_parallel.py]
keyword: test_parallel_pickling or test_dispatch_multiprocessing and not loky
