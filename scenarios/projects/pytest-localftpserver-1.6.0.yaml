package: pytest-localftpserver==1.6.0
summary: Its fixture now runs the FTP server in a thread on every platform, and starts no process.
tags: [projects]
references: [https://github.com/oz123/pytest-localftpserver/pull/351]
tests: [tests/test_pytest_localftpserver.py]
keyword: test_ftpserver_class or test_get_local_base_path_exceptions
expect:
  - when: {runner: wine}
    outcome: unsupported
    reason: it needs cryptography, whose binary does not load under Wine 8
  - outcome: untested
