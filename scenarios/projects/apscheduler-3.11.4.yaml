package: apscheduler==3.11.4
summary: It runs scheduled jobs in a ProcessPoolExecutor, for which it always asks for spawn.
tags: [projects]
keyword: test_submit_job and processpool and zoneinfo
requires: [., pytest, pytest-timeout, pytz, tornado, anyio]
command: [python, -m, pytest, tests/test_executors.py]
expect:
  - when: {runner: wine}
    outcome: unsupported
    reason: its test gives a worker one second to start, and under Wine that takes longer
  - when: {start_method: [fork, forkserver]}
    outcome: untested
