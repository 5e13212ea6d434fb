package: fonttools==4.69.1
summary: Its cu2qu command converts the curves of several fonts in a Pool.
tags: [projects]
tests: ["Tests/cu2qu/cli_test.py::MainTest::test_multiprocessing"]
