package: uvicorn==0.58.0
summary: Its supervisor runs the workers of a server in processes, always by spawn, and replaces those that die.
tags: [projects]
tests: ["tests/supervisors/test_multiprocess.py::test_multiprocess_health_check"]
expect:
  - when: {runner: wine}
    outcome: unsupported
    reason: its test does not end under Wine 8, which says nothing of Windows
  - when: {start_method: [fork, forkserver]}
    outcome: untested
