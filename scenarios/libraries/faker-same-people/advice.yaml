package: faker
signatures: [duplicated-random-state]
match:
  - inherited: '\._factor.*\._Generator__random'
broken_in: "40.63.0"
mended_in: "40.69.0"
fix: >-
  Give each worker its own seed, and call `fake.seed_instance(seed)` there.
