title: The project's tests
root: ..
requires: __REQUIRES__
timeout: 1800
variants:
  tests:
    command: [python, -m, pytest, -q]
