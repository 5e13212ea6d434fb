title: "Celery: the prefork pool without fork"
summary: >-
  Before 5.7, the default pool's workers rely on tables that the parent filled. Where they are not forked, every
  task fails before it begins.
library: celery
references:
  - https://github.com/celery/celery/issues/4178
  - https://github.com/celery/celery/pull/10397
tags: [libraries]
python: ">=3.10"
requires: [celery==5.6.3]
timeout: 90
variants:
  broken:
    command: [python, work.py, prefork]
    expect:
      - &not-under-wine
        when: {runner: wine}
        outcome: unsupported
        reason: the pool's workers call a function that Wine 8 does not implement
      - when: {start_method: fork}
        outcome: pass
      - outcome: fail
        cause: state-not-inherited
  fixed:
    command: [python, work.py, solo]
    expect:
      - outcome: untested  # it starts no process
  upgraded:
    command: [python, work.py, prefork]
    requires: [celery==5.7.0]
    expect: [*not-under-wine]
