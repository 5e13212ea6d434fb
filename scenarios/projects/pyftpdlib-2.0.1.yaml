package: pyftpdlib==2.0.1
summary: MultiprocessFTPServer serves each connection in a child process. The child's target is a method of the server, which holds an epoll object that cannot be pickled.
tags: [projects]
references: [https://github.com/giampaolo/pyftpdlib/pull/656]
tests: [pyftpdlib/test/test_servers.py]
keyword: TestFtpAuthenticationMProcMixin and (test_auth_ok or test_anon_auth)
expect:
  - when: {os: windows}  # the tests are skipped
    outcome: untested
  - when: {start_method: [spawn, forkserver]}
    outcome: fail
    cause: unpicklable-object
