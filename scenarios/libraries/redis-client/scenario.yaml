title: "redis-py: a client made in a Process's constructor"
summary: >-
  The constructor runs in the parent, and the client's pool holds a lock. Connect in run. The server is fakeredis,
  on loopback.
library: redis
references:
  - https://github.com/redis/redis-py/issues/1029
tags: [libraries]
python: ">=3.11"
requires: [redis==8.2.1, fakeredis==2.42.0]
timeout: 60
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: fork}
        outcome: pass
      - outcome: fail
        cause: lock
  fixed:
    program: fixed.py
