package: pytest-shell-utilities==1.9.7
summary: A test starts a daemon with a tree of children, to see that all of them are ended. It counts them first, and the resource tracker and the fork server make the count too high.
tags: [projects]
references: [https://github.com/saltstack/pytest-shell-utilities/issues/56]
tests: ["tests/functional/shell/test_daemon.py::test_daemon_process_termination"]
expect:
  - when: {runner: wine}
    outcome: unsupported
    reason: its count of processes is off under Wine 8, which says nothing of Windows
  - when: {start_method: [spawn, forkserver]}
    outcome: fail
    cause: helper-process
