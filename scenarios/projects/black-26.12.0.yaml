package: black==26.12.0
summary: It formats several files at once in a ProcessPoolExecutor.
tags: [projects]
tests: [tests/test_black.py]
keyword: multi_file
