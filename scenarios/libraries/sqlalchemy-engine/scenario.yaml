title: "SQLAlchemy: an Engine handed to a process"
summary: >-
  An engine holds local functions and a pool of connections. Make it at module level, and have each worker
  dispose of the pool that it may have inherited.
library: sqlalchemy
references:
  - https://github.com/sqlalchemy/sqlalchemy/issues/10077
  - https://github.com/sqlalchemy/sqlalchemy/issues/7877
tags: [libraries]
python: ">=3.11"
requires: [sqlalchemy==2.1.10]
timeout: 60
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
