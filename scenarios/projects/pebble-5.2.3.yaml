package: pebble==5.2.3
summary: Its decorators run a function in a child process, and its tests ask for each of the three methods by name.
tags: [projects]
tests: [test/test_concurrent_process_fork.py, test/test_concurrent_process_spawn.py, test/test_concurrent_process_forkserver.py]
keyword: test_class_method or test_decorated_dead_process or test_pickling_error_decorated
