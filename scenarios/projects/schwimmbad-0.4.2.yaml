package: schwimmbad==0.4.2
summary: It gives several kinds of pool one interface, and its MultiPool extends the Pool of the multiprocess package.
tags: [projects]
tests: ["tests/test_pools.py::TestMultiPool"]
