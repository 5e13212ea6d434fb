package: multiprocessing-logging==0.4.0
summary: It carries children's log records to the parent through a handler that they inherit. It refuses every method but fork, and its tests' targets are local functions.
tags: [projects]
references: [https://github.com/jruere/multiprocessing-logging/issues/44]
tests: [tests/test_multiprocessing_logging.py]
keyword: test_then_it_should_pass_all_logs or test_when_a_logger_is_passed_then_it_wraps_all_handlers
expect:
  - when: {start_method: [spawn, forkserver]}
    outcome: fail
    cause: local-object
