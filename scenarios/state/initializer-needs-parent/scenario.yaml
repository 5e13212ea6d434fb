title: A Pool initializer that needs the parent's state
summary: >-
  The initializer fails in every fresh worker, and the Pool replaces them for ever. An initializer's
  error might pass, so this one waits for its deadline.
tags: [pool, hang]
timeout: 60
variants:
  broken:
    program: broken.py
    timeout: 10  # it is waited out
    expect:
      - when: {start_method: fork}
        outcome: pass
      - outcome: hang
        cause: state-not-inherited
  fixed:
    program: fixed.py
