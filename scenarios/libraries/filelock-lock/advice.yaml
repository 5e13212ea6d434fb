package: filelock
signatures: [local-object, lambda, lock, unpicklable-object, pickle-identity]
match:
  - type: '^filelock\.'
fix: >-
  Send the lock file's path, and make a FileLock from it in the worker.
