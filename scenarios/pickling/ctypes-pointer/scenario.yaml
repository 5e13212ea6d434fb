title: A ctypes pointer inside a data loader
summary: >-
  An image reader keeps a C handle and goes to a worker. Clean-up then terminates the process that never
  started, so the log ends with an AttributeError about None.
references:
  - https://github.com/MIC-DKFZ/batchgenerators/issues/92
tags: [founding, process]
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: fork}
        outcome: pass
      - when: {os: windows}
        outcome: fail
        cause: ctypes-pointer
        symptoms: [cleanup-after-failed-start, truncated-handoff]
      - outcome: fail
        cause: ctypes-pointer
        symptoms: [cleanup-after-failed-start]
  fixed:
    program: fixed.py
