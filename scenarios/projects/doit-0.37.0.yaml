package: doit==0.37.0
summary: Its parallel runner sends tasks to worker processes, and reads their results from a Queue.
tags: [projects]
keyword: test_runner.py and MRunner and (test_success or test_result or test_failureOutput)
