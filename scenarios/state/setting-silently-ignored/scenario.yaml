title: A setting that workers silently ignore
summary: >-
  The parent changes a module-level setting. Fresh workers use the default, and the program exits 0 with
  wrong numbers.
tags: [executor]
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: fork}
        outcome: pass
      # With no fork cell to compare with, the lost setting is only a doubt.
      - when: {os: windows}
        outcome: unsure
      - outcome: diverged
        cause: state-not-inherited
  fixed:
    program: fixed.py
