package: redis
signatures: [local-object, lambda, lock, unpicklable-object, pickle-identity]
match:
  - type: '^redis\.client\.Redis$'
fix: >-
  Send the server's address, and make the Redis client in the worker: in a Process's run, not in its
  constructor.
