title: A thread pool that was used before the fork
summary: >-
  The child has the executor, but not its thread, and waits for an answer that nothing will give.
tags: [process]
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: fork}
        outcome: fail
        cause: thread-lost-in-fork
  fixed:
    program: fixed.py
