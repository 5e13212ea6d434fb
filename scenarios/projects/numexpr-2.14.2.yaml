package: numexpr==2.14.2
summary: It keeps a pool of native threads, and a test checks that a child process can still evaluate an expression.
tags: [projects]
requires: [".", pytest]
command: [pytest, --pyargs, numexpr.tests.test_numexpr, -k, test_subprocess]
expect:
  - when: {runner: wine}
    outcome: unsupported
    reason: its source package needs a compiler for Windows
