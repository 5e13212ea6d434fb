title: A script with no main guard
summary: >-
  Each fresh child imports the script and reaches the line that starts processes. The child fails, yet the
  parent can exit 0.
references:
  - https://github.com/smeetrs/deep_avsr/issues/11
tags: [founding, process]
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: fork}
        outcome: pass
      - outcome: fail
        cause: missing-main-guard
  fixed:
    program: fixed.py
