package: polars
signatures: [fork-unsafe-runtime]
match:
  - inherited: 'the threads of polars'
  - message: 'can cause Polars to deadlock'
fix: >-
  Start the workers with `multiprocessing.get_context("spawn")`. Polars does not work in a fork of a process
  that has used it.
