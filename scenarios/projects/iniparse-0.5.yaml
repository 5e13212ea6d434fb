package: iniparse==0.5
summary: One test sends a parsed configuration to a child through a queue. The child's target is defined inside the test, so it cannot be pickled, and under fork the child may read the queue too early.
tags: [projects]
references: [https://github.com/candlepin/python-iniparse/pull/38]
requires: [.]
command: [python, -m, unittest, tests.test_multiprocessing]
expect:
  - when: {start_method: [spawn, forkserver]}
    outcome: fail
    cause: local-object
  - when: {start_method: fork}
    outcome: [pass, fail]
