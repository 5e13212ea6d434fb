title: A Pool in a script with no main guard
summary: >-
  Every worker dies while it imports the script, and the Pool replaces it, for ever.
tags: [pool, hang]
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: fork}
        outcome: pass
      # Some releases import the script in the fork server itself, which then dies.
      - when: {start_method: forkserver, python: ">=3.13.1"}
        outcome: [hang, fail]
        cause: missing-main-guard
      - outcome: hang
        cause: missing-main-guard
  fixed:
    program: fixed.py
