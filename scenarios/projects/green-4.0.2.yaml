package: green==4.0.2
summary: This test runner runs tests in its own subclass of multiprocessing's Pool.
tags: [projects]
tests: [green/test/test_integration.py]
