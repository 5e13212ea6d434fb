package: billiard==4.3.2
summary: Celery's fork of multiprocessing. One test expects a signal when the process that started a child dies, but under forkserver the child's real parent is the fork server, which lives on.
tags: [projects]
tests: ["t/unit/test_spawn.py::test_spawn::test_set_pdeathsig", t/unit/test_values.py]
expect:
  - when: {runner: wine}
    outcome: unsupported
    reason: it calls a function that Wine 8 does not implement
  - when: {start_method: forkserver}
    outcome: fail
