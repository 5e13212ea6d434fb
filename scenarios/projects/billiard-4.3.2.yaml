package: billiard==4.3.2
summary: Celery's fork of multiprocessing. Its tests share values with a child, and expect a signal when a parent dies.
tags: [projects]
tests: ["t/unit/test_spawn.py::test_spawn::test_set_pdeathsig", t/unit/test_values.py]
expect:
  - when: {runner: wine}
    outcome: unsupported
    reason: it calls a function that Wine 8 does not implement
  - when: {start_method: forkserver}
    outcome: unsupported
    reason: billiard has a default of its own, which is fork on Linux in every Python
