package: tldextract==5.4.0
summary: Several processes can share its cache of the public suffix list, and a test checks that with a Pool.
tags: [projects]
tests: ["tests/test_parallel.py::test_multiprocessing_makes_one_request"]
