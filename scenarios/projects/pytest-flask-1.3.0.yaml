package: pytest-flask==1.3.0
summary: The live_server fixture runs a Flask application in a child process. It asks for fork on macOS only, and elsewhere its local target still cannot be pickled.
tags: [projects]
references: [https://github.com/pytest-dev/pytest-flask/issues/54]
tests: [tests/test_live_server.py]
keyword: test_server_is_alive or test_server_listening
expect:
  - when: {os: windows}  # the tests are skipped
    outcome: untested
  - when: {start_method: [spawn, forkserver]}
    outcome: fail
    cause: local-object
