package: isort==9.0.2
summary: With --jobs it sorts the imports of several files in a Pool.
tags: [projects]
tests: ["tests/unit/test_isort.py::test_command_line"]
expect:
  # The test reads what the Pool's workers printed, which a fresh worker may not have flushed when it is terminated.
  - when: {os: linux, start_method: [spawn, forkserver]}
    outcome: [pass, unsure, fail]
