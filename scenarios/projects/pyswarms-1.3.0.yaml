package: pyswarms==1.3.0
summary: Its optimizers can evaluate the particles of a swarm in a Pool.
tags: [projects]
tests: [tests/optimizers/test_global_best.py]
keyword: test_parallel_evaluation
requires: [matplotlib, numpy, pytest]
