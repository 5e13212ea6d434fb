package: pebble
signatures: [local-object, lambda]
match:
  - at: '^pebble/pool/channel\.py'
fix: >-
  Give Pebble's pool module-level functions only, also among the arguments. Pebble 5.1.0 hangs on such a task;
  from 5.1.1 its future raises the error.
