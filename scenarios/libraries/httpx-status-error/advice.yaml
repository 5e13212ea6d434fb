package: httpx
signatures: [exception-not-picklable, unpickle-failed]
match:
  - message: 'HTTPStatusError\.__init__\(\) missing'
fix: >-
  Do not let HTTPX's HTTPStatusError leave the worker: return the status code, or raise an exception of your
  own.
