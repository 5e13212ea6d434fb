title: A random generator that every worker gets a copy of
summary: >-
  Each forked child draws the same number. The output is random under every method, so only the generator's
  state shows it.
tags: [process]
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: fork}
        outcome: diverged
        cause: duplicated-random-state
  fixed:
    program: fixed.py
