package: pint
signatures: [unpickle-failed]
match:
  - message: 'UndefinedUnitError'
fix: >-
  Define the unit and call `pint.set_application_registry(registry)` at module level, so that each worker does
  so as it imports.
