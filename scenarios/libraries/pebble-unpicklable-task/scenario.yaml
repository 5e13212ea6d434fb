title: "Pebble: a task that cannot be pickled hangs the pool"
summary: In 5.1.0 the error ends the pool's scheduler, and the future never completes. From 5.1.1 the future raises it.
library: pebble
references:
  - https://github.com/noxdafox/pebble/issues/146
tags: [libraries, hang]
python: ">=3.8"
requires: [pebble==5.1.0]
variants:
  broken:
    program: broken.py
    timeout: 5  # the pool polls, so the hang cannot be proved
    expect:
      - when: {python: ">=3.14"}  # the error is a PicklingError there, which 5.1.0 does pass on
        outcome: fail
        cause: local-object
      - outcome: hang
        cause: local-object
  fixed:
    program: fixed.py
  upgraded:
    program: broken.py
    requires: [pebble==5.1.1]
    expect:
      - outcome: fail
        cause: local-object
