package: autopep8==2.3.2
summary: With --jobs it formats several files in a Pool.
tags: [projects]
keyword: test_parallel_jobs and not io_error
