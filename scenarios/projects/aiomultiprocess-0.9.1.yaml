package: aiomultiprocess==0.9.1
summary: It runs coroutines in child processes, and asks for spawn on every platform.
tags: [projects]
python: "<3.14"
tests: [aiomultiprocess/tests/core.py]
keyword: test_worker_join or test_initializer or test_raise
requires: ['uvloop; sys_platform != "win32"']
expect:
  - when: {os: windows}  # a child raises on purpose, which only a run on Linux beside it can show
    outcome: [unsure, pass]
  - when: {start_method: [fork, forkserver]}
    outcome: untested
