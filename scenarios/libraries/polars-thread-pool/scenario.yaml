title: "Polars: a query before and after a fork"
summary: The forked child waits for a pool of threads that it does not have. Polars asks for spawn.
library: polars
references:
  - https://github.com/pola-rs/polars/issues/14219
  - https://github.com/pola-rs/polars/issues/20255
tags: [libraries, hang]
python: ">=3.11"
requires: [polars==2.2.0]
timeout: 60
variants:
  broken:
    program: broken.py
    expect:
      - &not-under-wine
        when: {runner: wine}
        outcome: unsupported
        reason: Polars' binary does not load under Wine 8
      - when: {start_method: fork}
        outcome: hang
        cause: fork-unsafe-runtime
  fixed:
    program: fixed.py
    expect:
      - *not-under-wine
      - when: {start_method: spawn}
        outcome: pass
      - outcome: untested  # it asks for spawn
