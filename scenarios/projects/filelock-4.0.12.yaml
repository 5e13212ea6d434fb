package: filelock==4.0.12
summary: Its test has two processes hold one read lock at the same time.
tags: [projects]
tests: ["tests/test_read_write.py::test_read_locks_are_shared"]
