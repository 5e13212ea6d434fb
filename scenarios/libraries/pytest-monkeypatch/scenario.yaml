title: "pytest: monkeypatch does not reach a fresh worker"
summary: The worker imports the module again, unpatched. Patch it there, in the pool's initializer.
library: pytest
references:
  - https://github.com/pytest-dev/pytest/issues/12045
tags: [libraries]
python: ">=3.10"
requires: [pytest==9.2.0]
timeout: 60
variants:
  broken:
    command: [python, -m, pytest, -q, -p, "no:cacheprovider", broken.py]
    expect:
      - when: {start_method: fork}
        outcome: pass
      - outcome: fail
        cause: state-not-inherited
  fixed:
    command: [python, -m, pytest, -q, -p, "no:cacheprovider", fixed.py]
