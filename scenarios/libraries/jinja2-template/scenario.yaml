title: "Jinja: a Template handed to a process"
summary: A template holds the functions that it was compiled to, which no module names. Send its source or name.
library: jinja2
references:
  - https://github.com/pallets/jinja/issues/2027
tags: [libraries]
python: ">=3.9"
requires: [jinja2==3.1.6]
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
