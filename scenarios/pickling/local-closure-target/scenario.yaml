title: A closure as the Process target
summary: >-
  A prefetcher defines its worker inside start(), as Keras's GeneratorEnqueuer did. A fresh child has no
  name to find it by.
references:
  - https://github.com/keras-team/keras/issues/6582
tags: [founding, process]
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: fork}
        outcome: pass
      - when: {os: windows}
        outcome: fail
        cause: local-object
        symptoms: [truncated-handoff]
      - outcome: fail
        cause: local-object
  fixed:
    program: fixed.py
