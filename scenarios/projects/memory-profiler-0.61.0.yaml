package: memory-profiler==0.61.0
summary: memory_usage samples a function's memory from a child process while the function runs.
tags: [projects]
tests: [test/test_memory_usage.py]
