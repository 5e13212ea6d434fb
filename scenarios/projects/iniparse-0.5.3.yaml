package: iniparse==0.5.3
summary: One test sends a parsed configuration to a child through a queue. It now asks for fork where the default is forkserver, but its local target still cannot be pickled under spawn.
tags: [projects]
references: [https://github.com/candlepin/python-iniparse/pull/38]
tests: [tests/test_multiprocessing.py]
expect:
  - when: {start_method: spawn}
    outcome: fail
    cause: local-object
  - when: {start_method: forkserver}
    outcome: untested
