package: isort==9.0.2
summary: With --jobs it sorts the imports of several files in a Pool.
tags: [projects]
tests: ["tests/unit/test_isort.py::test_command_line"]
