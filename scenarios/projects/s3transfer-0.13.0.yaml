package: s3transfer==0.13.0
summary: Its process pool shares the state of downloads through a manager. The manager's test defines its class inside a method, so the class cannot be pickled.
tags: [projects]
references: [https://github.com/boto/s3transfer/pull/347]
tests: [tests/unit/test_compat.py]
keyword: TestBaseManager
expect:
  - when: {os: windows}  # the test is skipped
    outcome: untested
  - when: {start_method: [spawn, forkserver]}
    outcome: fail
    cause: local-object
