package: deap==1.4.4
summary: Its toolbox can evaluate a population with the map of a Pool.
tags: [projects]
tests: [tests/test_multiproc.py]
