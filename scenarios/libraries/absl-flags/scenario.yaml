title: "absl-py: flags are unparsed in a fresh worker"
summary: app.run parses the flags in the parent only. A worker that is not forked has to parse them again.
library: absl-py
references:
  - https://github.com/abseil/abseil-py/issues/170
  - https://github.com/abseil/abseil-py/issues/132
tags: [libraries]
python: ">=3.10"
requires: [absl-py==2.5.1]
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: fork}
        outcome: pass
      - outcome: fail
        cause: state-not-inherited
  fixed:
    program: fixed.py
    expect:
      # With no fork cell to compare with, nothing shows that the child does without its parent's state.
      - when: {os: windows}
        outcome: unsure
