package: maxminddb==2.4.0
summary: A test looks addresses up in one open database from many processes. Their target is a local function that holds the reader, so only fork can start them.
tags: [projects]
references: ["https://github.com/maxmind/MaxMind-DB-Reader-python/pull/116"]
tests: [tests/reader_test.py]
keyword: TestFileReader and test_multiprocessing
expect:
  - when: {start_method: [spawn, forkserver]}
    outcome: fail
    cause: local-object
