package: unsync==1.4.0
summary: Its decorator runs a function in a ProcessPoolExecutor, whose worker imports the function's module and finds it by name.
tags: [projects]
tests: [test/test_process_executor.py]
