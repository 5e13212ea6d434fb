package: maxminddb==3.3.0
summary: A test looks addresses up in one open database from many processes, and has asked for fork since 2.5.0.
tags: [projects]
references: ["https://github.com/maxmind/MaxMind-DB-Reader-python/pull/116"]
tests: [tests/reader_test.py]
keyword: TestFileReader and test_multiprocessing
expect:
  - when: {start_method: [spawn, forkserver]}
    outcome: untested
