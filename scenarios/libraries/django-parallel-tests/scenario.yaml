title: "Django: parallel tests under forkserver"
summary: >-
  Before 6.0 the test runner sets Django up again only in a spawned worker. A fork server's worker, the default
  on Linux from Python 3.14, has no apps.
library: django
references:
  - https://github.com/django/django/pull/19681
tags: [libraries]
python: ">=3.10"
requires: [django==5.2.20]
timeout: 90
variants:
  broken:
    command: [python, manage.py, test, checks, --parallel, 2]
    expect:
      - when: {start_method: forkserver}
        outcome: [fail, hang]
        cause: state-not-inherited
  fixed:
    command: [python, manage.py, test, checks, --parallel, 2]
    requires: [django==6.0]
    expect:
      - when: {python: "<3.12"}
        outcome: unsupported
        reason: Django 6.0 needs Python 3.12
