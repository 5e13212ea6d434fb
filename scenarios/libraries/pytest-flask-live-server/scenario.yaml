title: "pytest-flask: the live_server fixture"
summary: >-
  It starts a process on a local function, and sends the application along. No release mends that; the client
  fixture needs no process.
library: pytest-flask
references:
  - https://github.com/pytest-dev/pytest-flask/issues/54
tags: [libraries]
python: ">=3.10"
os: [linux, windows]  # on macOS it asks for fork
requires: [pytest-flask==1.3.0, flask==3.1.3, pytest==9.2.0]
timeout: 60
variants:
  broken:
    command: [python, -m, pytest, -q, -p, "no:cacheprovider", --live-server-host=127.0.0.1, --live-server-wait=30, broken.py]
    expect:
      - when: {start_method: fork}
        outcome: pass
      - outcome: fail
        cause: local-object
  fixed:
    command: [python, -m, pytest, -q, -p, "no:cacheprovider", fixed.py]
    expect:
      - outcome: untested  # it starts no process
