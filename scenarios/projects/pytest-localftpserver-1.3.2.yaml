package: pytest-localftpserver==1.3.2
summary: On Linux its fixture runs an FTP server in a child process. The server is built in the parent and holds an epoll object, which cannot be pickled.
tags: [projects]
references: [https://github.com/oz123/pytest-localftpserver/pull/351]
tests: [tests/test_pytest_localftpserver.py]
keyword: test_ftpserver_class or test_get_local_base_path_exceptions
expect:
  - when: {os: windows}  # there it starts a thread
    outcome: untested
  - when: {start_method: [spawn, forkserver]}
    outcome: fail
    cause: unpicklable-object
