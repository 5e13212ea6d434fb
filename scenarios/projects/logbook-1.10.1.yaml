package: logbook==1.10.1
summary: A handler in a child process sends log records to its parent through a Queue.
tags: [projects]
tests: ["tests/test_queues.py::test_multi_processing_handler"]
expect:
  - when: {runner: wine}
    outcome: unsupported
    reason: its source package needs a compiler for Windows
