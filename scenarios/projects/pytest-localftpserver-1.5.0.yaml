package: pytest-localftpserver==1.5.0
summary: On Linux its fixture runs an FTP server in a child process. It asks for fork where the default is forkserver, but under spawn the server's epoll object still cannot be pickled.
tags: [projects]
references: [https://github.com/oz123/pytest-localftpserver/pull/351]
tests: [tests/test_pytest_localftpserver.py]
keyword: test_ftpserver_class or test_get_local_base_path_exceptions
expect:
  - when: {runner: wine}
    outcome: unsupported
    reason: it needs cryptography, whose binary does not load under Wine 8
  - when: {start_method: spawn}
    outcome: fail
    cause: unpicklable-object
  - when: {start_method: forkserver}
    outcome: untested
