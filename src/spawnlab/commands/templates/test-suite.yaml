title: The project's tests
root: ..
python: __PYTHON__
requires: __REQUIRES__
timeout: 1800
variants:
  tests:
    command: __COMMAND__
