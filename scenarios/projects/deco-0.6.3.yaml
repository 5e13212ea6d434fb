package: deco==0.6.3
summary: Its decorator runs a function in a Pool. The worker looks the function up by name in a registry, which is empty in a fresh child, since nothing there imports the function's module.
tags: [projects]
references: [https://github.com/alex-sherman/deco/issues/55]
requires: [., pytest]
command: [python, -m, pytest, test/testconc.py]
expect:
  - when: {start_method: [spawn, forkserver]}
    outcome: fail
    cause: state-not-inherited
