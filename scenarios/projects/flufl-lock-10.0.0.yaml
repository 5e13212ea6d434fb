package: flufl.lock==10.0.0
summary: Its tests have a child process hold a lock file that the parent then tries to take or release.
tags: [projects]
tests: [tests/test_lock.py]
keyword: test_unlock_unconditionally and not OSError or test_releasetime_weird_failure
