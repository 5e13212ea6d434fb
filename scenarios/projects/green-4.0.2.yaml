package: green==4.0.2
summary: This test runner runs tests in its own subclass of multiprocessing's Pool.
tags: [projects]
tests: [green/test/test_integration.py]
expect:
  - when: {runner: [docker, wine]}
    outcome: unsupported
    reason: its test replaces PYTHONPATH, by which a run without the probe gets its packages there
