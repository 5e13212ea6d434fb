package: loguru
signatures: [state-not-inherited]
match:
  - inherited: '\._core\.handlers'
fix: >-
  Add Loguru's sinks with `enqueue=True`, pass the logger to the worker as an argument, and call its
  `reinstall()` there. Loguru 0.7.3 lacks that method; 0.8.0 has it.
