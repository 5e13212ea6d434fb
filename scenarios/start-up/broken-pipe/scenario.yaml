title: The child dies while a large hand-off is being written
summary: >-
  An unguarded training script sends a large dataset. The child dies at start-up, and the parent gets a
  broken pipe or waits in its write for ever.
references:
  - https://github.com/smeetrs/deep_avsr/issues/11
tags: [founding, process]
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: fork}
        outcome: pass
      # The parent still holds the reading end of the pipe, so its write never fails.
      - when: {start_method: spawn, os: [linux, macos], python: "<3.13.1"}
        outcome: hang
        cause: missing-main-guard
      - when: {os: windows, python: ">=3.8"}
        outcome: hang
        cause: missing-main-guard
      # Later releases changed both of these more than once.
      - when: {os: [linux, macos], python: ">=3.13.1"}
        outcome: [fail, hang]
        cause: missing-main-guard
      - outcome: fail
        cause: missing-main-guard
        symptoms: [broken-pipe]
  fixed:
    program: fixed.py
