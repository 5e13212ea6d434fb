title: "Flask: app.run as the Process target"
summary: A bound method takes its whole application along, with the lambdas that Flask made for it.
library: flask
references:
  - https://github.com/ClimenteA/flaskwebgui/issues/103
tags: [libraries]
python: ">=3.9"
requires: [flask==3.1.3]
timeout: 90
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: fork}
        outcome: pass
      - outcome: fail
        cause: local-object
  fixed:
    program: fixed.py
