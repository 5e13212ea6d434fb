package: pyftpdlib==2.2.0
summary: MultiprocessFTPServer serves each connection in a child process. It now asks for fork where the default is forkserver, but under spawn the server's epoll object still cannot be pickled.
tags: [projects]
references: [https://github.com/giampaolo/pyftpdlib/pull/656]
tests: [tests/test_servers.py]
keyword: TestFtpAuthenticationMProcMixin and (test_auth_ok or test_anon_auth)
expect:
  - when: {os: windows}  # the tests are skipped
    outcome: untested
  - when: {start_method: spawn}
    outcome: fail
    cause: unpicklable-object
  - when: {start_method: forkserver}
    outcome: untested
