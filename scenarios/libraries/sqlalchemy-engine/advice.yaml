package: sqlalchemy
signatures: [local-object, lambda, lock, unpicklable-object, pickle-identity]
match:
  - type: '^sqlalchemy\.engine\.base\.Engine$'
  - message: 'create_engine\..*connect'
fix: >-
  Do not send the Engine. Create it at module level or in the worker, and begin each worker with
  `engine.dispose(close=False)`, so that a forked one leaves its parent's connections alone.
