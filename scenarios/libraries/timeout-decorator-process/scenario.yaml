title: "timeout-decorator: a decorated function without signals"
summary: >-
  It sends the undecorated function to a process, but that function's name now leads to the wrapper. Give the
  wrapper another name.
library: timeout-decorator
references:
  - https://github.com/pnpnpn/timeout-decorator/issues/43
tags: [libraries]
python: ">=3.8"
requires: [timeout-decorator==0.5.0]
timeout: 60
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: fork}
        outcome: pass
      - outcome: fail
        cause: pickle-identity
  fixed:
    program: fixed.py
