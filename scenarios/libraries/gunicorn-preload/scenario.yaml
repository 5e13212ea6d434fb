title: "Gunicorn: a thread started at import, with --preload"
summary: The application is imported before the workers are forked, so its thread runs in none of them.
library: gunicorn
references:
  - https://github.com/benoitc/gunicorn/issues/1666
tags: [libraries]
python: ">=3.10"
os: linux  # it needs fork, which on macOS also depends on what the system's libraries have done
requires: [gunicorn==27.0.1]
timeout: 60
variants:
  broken:
    command: [python, visit.py, --preload]
    expect:
      - outcome: fail
        cause: thread-lost-in-fork
  fixed:
    command: [python, visit.py]
    expect:
      - when: {start_method: fork}
        outcome: pass
      - outcome: untested  # Gunicorn calls os.fork
