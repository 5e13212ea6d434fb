package: pqdm==0.2.0
summary: It maps a function over a ProcessPoolExecutor with a progress bar, and brings back the exceptions.
tags: [projects]
tests: [tests/test_pqdm.py]
keyword: processes
