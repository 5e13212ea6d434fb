package: absl-py
signatures: [state-not-inherited]
match:
  - message: 'UnparsedFlagAccessError'
fix: >-
  Parse absl's flags again in each worker: call `FLAGS(argv)` in the pool's initializer, with the parent's
  sys.argv.
