package: luigi==3.8.1
summary: Its worker runs each task in a process of its own. One test looks for that process among its own children, but under forkserver it is the fork server's child.
tags: [projects]
python: "<3.14"
keyword: test_system_exit or test_stop_worker_kills_subprocesses
requires: [., pytest, mock, psutil, requests]
command: [python, -m, pytest, "test/worker_test.py::MultipleWorkersTest"]
expect:
  - when: {start_method: [forkserver]}
    outcome: fail
    cause: unexplained-difference
