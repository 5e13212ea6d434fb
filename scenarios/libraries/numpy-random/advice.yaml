package: numpy
signatures: [duplicated-random-state]
match:
  - inherited: '^numpy\.random'
fix: >-
  Give each worker a generator of its own, from `numpy.random.default_rng().spawn(count)`, and draw from that.
