package: anyio==4.16.0
summary: to_process runs functions in workers that it starts as plain subprocesses, so the start method has no say.
tags: [projects]
tests: [tests/test_to_process.py]
keyword: "(trio or uvloop) and (test_run_sync_in_process_pool or test_exception or test_partial)"
expect:
  - when: {runner: wine}
    outcome: unsupported
    reason: its tests import cryptography, whose binary does not load under Wine 8
  - outcome: untested
