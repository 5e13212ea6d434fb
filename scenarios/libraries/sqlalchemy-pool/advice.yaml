package: sqlalchemy
signatures: [shared-after-fork]
match:
  - inherited: '\.pool\._pool'
fix: >-
  Begin each worker with `engine.dispose(close=False)`. It then opens its own connections, and leaves its
  parent's alone.
