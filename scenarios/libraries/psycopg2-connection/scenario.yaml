title: "psycopg2: a forked child closes its parent's connection"
summary: >-
  The connection's socket belongs to libpq, so only the kernel's table of descriptors shows that it is shared.
  The server is a real PostgreSQL, on a socket of its own.
library: psycopg2-binary
references:
  - https://www.psycopg.org/docs/usage.html#thread-and-process-safety
tags: [libraries]
os: [linux, macos]
python: ">=3.11"
needs: [initdb, postgres]
requires: [psycopg2-binary==2.9.13]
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
