package: pypeln==0.4.9
summary: It runs the stages of a data pipeline in processes. The functions of a stage go to them through the standard pickle, so the lambdas and local functions that its tests use work only under fork.
tags: [projects]
tests: ["pypeln/process/api/map_process_test.py::test_kwargs"]
requires: [pytest, hypothesis, cytoolz, "setuptools<81"]
expect:
  - when: {start_method: [spawn, forkserver]}
    outcome: fail
    cause: local-object
