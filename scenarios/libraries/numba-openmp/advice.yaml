package: numba
signatures: [fork-unsafe-runtime]
match:
  - message: 'fork\(\) called from a process already using GNU OpenMP'
fix: >-
  Set `numba.config.THREADING_LAYER = "forksafe"` before the first parallel function runs, or start the
  workers by spawn.
