title: "Faker: forked workers invent the same people"
summary: Every Faker draws from one random.Random, which a fork copies. Later releases seed it again in the child.
library: faker
references:
  - https://github.com/joke2k/faker/issues/1765
  - https://github.com/mfussenegger/cr8/pull/175
tags: [libraries]
python: ">=3.10"
requires: [faker==40.63.0]
timeout: 60
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: fork}
        outcome: diverged
        cause: duplicated-random-state
  fixed:
    program: fixed.py
    expect:
      # With no fork cell to compare with, nothing shows that the child does without its parent's state.
      - when: {os: windows}
        outcome: unsure
  upgraded:
    program: broken.py
    requires: [faker==40.69.0]
