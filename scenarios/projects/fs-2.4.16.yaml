package: fs==2.4.16
summary: Its test raises the library's exceptions in a Pool's worker, to see that they can be pickled back.
tags: [projects]
tests: ["tests/test_errors.py::TestErrors::test_raise_in_multiprocessing"]
