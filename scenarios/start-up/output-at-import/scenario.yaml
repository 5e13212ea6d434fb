title: Module-level code runs again in the child
summary: >-
  A header is printed outside the guard, so every fresh child adds another to the output.
tags: [process]
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: fork}
        outcome: pass
      # With no fork cell to compare with, the wrong output goes unnoticed.
      - when: {os: windows}
        outcome: pass
      - outcome: diverged
        cause: import-side-effect
  fixed:
    program: fixed.py
