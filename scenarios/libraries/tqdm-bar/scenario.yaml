title: "tqdm: a progress bar handed to a process"
summary: A bar holds the stream that it draws on. Keep it in the parent, and advance it as results come.
library: tqdm
references:
  - https://github.com/tqdm/tqdm/issues/702
tags: [libraries]
python: ">=3.10"
requires: [tqdm==4.70.2]
timeout: 60
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: fork}
        outcome: pass
      - outcome: fail
        cause: unpicklable-object
  fixed:
    program: fixed.py
