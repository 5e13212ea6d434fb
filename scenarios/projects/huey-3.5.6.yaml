package: huey==3.5.6
summary: Its consumer can run workers as processes. It always asks for fork, since the workers are closures over live objects.
tags: [projects]
os: [linux, macos]  # the flag that these tests are about needs select.poll
requires: [.]
command: [python, -m, unittest, huey.tests.test_consumer.TestForkSafeFlag]
expect:
  - when: {start_method: [spawn, forkserver]}
    outcome: untested
