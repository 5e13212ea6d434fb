package: lizard==1.26.2
summary: It measures the complexity of source files in a Pool, and ends the workers when one of them fails.
tags: [projects]
tests: [test/test_parallel_analysis.py]
keyword: workers_exit or worker_error or extension_error
