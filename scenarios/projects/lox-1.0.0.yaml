package: lox==1.0.0
summary: Its decorator scatters the calls of a function or a method over a pool of pathos.
tags: [projects]
tests: [tests/worker/test_process.py]
keyword: test_basic_args or test_method_1
requires: [pathos]
