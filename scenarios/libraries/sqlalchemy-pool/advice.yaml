package: sqlalchemy
signatures: [shared-after-fork]
match:
  - inherited: 'sqlalchemy\.engine\.base\.Engine'
fix: >-
  Begin each worker with `engine.dispose(close=False)`. It then opens its own connections, and leaves its
  parent's alone.
