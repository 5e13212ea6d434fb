package: pylint==4.2.1
summary: With --jobs it checks files in a ProcessPoolExecutor, and sends each worker the linter, pickled with dill.
tags: [projects]
tests: [tests/test_check_parallel.py]
keyword: test_sequential_checkers_work or test_no_deadlock_due_to_initializer_error
requires: [pytest-remaster, gitpython]
