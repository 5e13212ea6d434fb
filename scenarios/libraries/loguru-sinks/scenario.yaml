title: "Loguru: a fresh worker does not have the parent's sinks"
summary: Its records go to standard error and never reach the file, and nothing fails.
library: loguru
references:
  - https://github.com/Delgan/loguru/issues/160
  - https://github.com/Delgan/loguru/pull/1069
tags: [libraries]
python: ">=3.8"
requires: [loguru==0.8.0]
timeout: 60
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
