package: asgiref==3.14.0
summary: Its tests call async_to_sync in a child process, and run code that might deadlock in one.
tags: [projects]
tests: [tests/test_sync.py]
keyword: test_multiprocessing or test_thread_sensitive_context_exit_does_not
expect:
  # A child that an executor's thread has forked exits with 1, which the test does not notice.
  - when: {start_method: fork, python: "<3.12"}
    outcome: unsure
