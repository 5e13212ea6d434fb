package: s3transfer==0.19.5
summary: Its process pool shares the state of downloads through a manager. The manager's test now asks for fork under every default.
tags: [projects]
references: [https://github.com/boto/s3transfer/pull/347]
tests: [tests/unit/test_compat.py]
keyword: TestBaseManager
expect:
  - when: {start_method: [spawn, forkserver]}
    outcome: untested
