package: wrapt-timeout-decorator==1.5.1
summary: Where it does not use signals, it limits the time of a call by running it in a process of the multiprocess package.
tags: [projects]
tests: [tests/test_wrapt_timeout_decorator.py]
keyword: test_timeout_ok_timeout_as_kwarg and False-False
