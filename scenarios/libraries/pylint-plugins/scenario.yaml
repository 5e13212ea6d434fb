title: "Pylint: plugins are missing under --jobs"
summary: Before 3.0, workers that are not forked lack a plugin's transforms, and report errors that are not there.
library: pylint
references:
  - https://github.com/pylint-dev/pylint/issues/4874
  - https://github.com/pylint-dev/pylint/pull/8683
tags: [libraries]
python: ">=3.8"
timeout: 90
variants:
  broken:
    command: &lint [python, -m, pylint, --rcfile=pylintrc, orders.py]
    requires: [pylint==2.17.7]
    expect:
      - &too-new
        when: {python: ">=3.13"}
        outcome: unsupported
        reason: this release of Pylint is older than Python 3.13
      - when: {start_method: fork}
        outcome: pass
      - when: {os: windows}  # with no fork to compare with, nothing shows which of its errors are false
        outcome: fail
      - outcome: fail
        cause: state-not-inherited
  fixed:
    command: *lint
    requires: [pylint==4.2.1]
    expect:
      - when: {python: "<3.11"}
        outcome: unsupported
        reason: this release of Pylint needs Python 3.11
  upgraded:
    command: *lint
    requires: [pylint==3.0.0]
    expect: [*too-new]
