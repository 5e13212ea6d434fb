title: "APScheduler: a scheduler handed to a process"
summary: A scheduler holds locks and threads, and refuses to be pickled. Each process needs its own.
library: apscheduler
references:
  - https://github.com/agronholm/apscheduler/issues/386
tags: [libraries]
python: ">=3.10"
requires: [apscheduler==3.11.4]
timeout: 60
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: fork}
        outcome: pass
      - outcome: fail
        cause: unpicklable-object
  fixed:
    program: fixed.py
