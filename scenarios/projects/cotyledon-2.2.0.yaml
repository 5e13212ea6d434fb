package: cotyledon==2.2.0
summary: Its service manager runs each worker of a service in a child process, and controls it with signals.
tags: [projects]
tests: [cotyledon/tests/test_functional.py]
keyword: test_sigint
expect:
  - when: {runner: docker}
    outcome: unsupported
    reason: its test calls `python`, and Debian's image has only `python3`
  - when: {os: windows}  # the test is skipped
    outcome: untested
