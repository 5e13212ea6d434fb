title: "SQLAlchemy: a forked worker takes the parent's connection"
summary: >-
  The engine's pool is copied with its open connections. Here the worker sees the parent's temporary table; with
  a database server, the two would share one socket.
library: sqlalchemy
references:
  - https://github.com/sqlalchemy/sqlalchemy/issues/7877
  - https://github.com/ckan/ckan-service-provider/issues/51
tags: [libraries]
python: ">=3.11"
requires: [sqlalchemy==2.1.10]
timeout: 60
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: fork}
        outcome: fail
        cause: shared-after-fork
  fixed:
    program: fixed.py
