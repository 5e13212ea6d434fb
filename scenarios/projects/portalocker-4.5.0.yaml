package: portalocker==4.5.0
summary: Its tests contend for file locks from several processes, and its conftest.py pins spawn so that none inherits a lock.
tags: [projects]
tests: [portalocker_tests/test_multiprocess.py]
keyword: test_shared_processes or test_exclusive_processes
expect:
  - when: {start_method: [fork, forkserver]}
    outcome: untested
