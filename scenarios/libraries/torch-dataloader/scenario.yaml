title: "PyTorch: a DataLoader with workers and no main guard"
summary: Each worker runs the training script again. The parent sees only that its worker has gone.
library: torch
references:
  - https://github.com/smeetrs/deep_avsr/issues/11
tags: [libraries, torch]
python: "3.11"
timeout: 180
requires: [torch==2.13.0]
variants:
  broken:
    program: broken.py
    expect:
      - &not-under-wine
        when: {runner: wine}
        outcome: unsupported
        reason: PyTorch's DLLs do not load under Wine, though they do on Windows
      - when: {start_method: fork}
        outcome: pass
      - outcome: fail
        cause: missing-main-guard
  fixed:
    program: fixed.py
    expect: [*not-under-wine]
