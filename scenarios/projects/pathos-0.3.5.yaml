package: pathos==0.3.5
summary: Its ProcessPool wraps the Pool of the multiprocess package, which pickles with dill, so even a lambda can be the initializer.
tags: [projects]
tests: ["pathos/tests/test_mp.py::test_mp"]
