title: The project's tests
root: ..
requires: @REQUIRES@
timeout: 1800
variants:
  tests:
    command: [python, -m, pytest, -q]
