title: "SQLAlchemy: a forked worker takes the parent's connection"
summary: >-
  The engine's pool is copied with its open connections. So each worker talks on the parent's socket, and
  sees its session. The server is mysql-mimic, on loopback.
library: sqlalchemy
references:
  - https://github.com/sqlalchemy/sqlalchemy/issues/7877
  - https://github.com/ckan/ckan-service-provider/issues/51
tags: [libraries]
python: ">=3.11,<3.15"
requires: [sqlalchemy==2.1.10, pymysql==1.2.4, mysql-mimic==3.0.5]
timeout: 60
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: fork}
        outcome: diverged
        cause: shared-after-fork
  fixed:
    program: fixed.py
