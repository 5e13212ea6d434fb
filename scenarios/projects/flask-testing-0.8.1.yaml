package: Flask-Testing==0.8.1
summary: LiveServerTestCase runs a Flask application in a child process. The child's target is a function defined inside a method, which cannot be pickled.
tags: [projects]
references: [https://github.com/jarus/flask-testing/issues/79]
tests: [tests/test_utils.py]
keyword: TestLiveServer and not BaseTestLiveServer
expect:
  - when: {start_method: [spawn, forkserver]}
    outcome: fail
    cause: local-object
