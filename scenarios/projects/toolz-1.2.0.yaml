package: toolz==1.2.0
summary: Its parallel fold takes any map function, and its test gives it the map of a Pool.
tags: [projects]
tests: [toolz/sandbox/tests/test_parallel.py]
