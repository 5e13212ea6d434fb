title: A program that asks for fork by name
summary: >-
  Pinning fork hides every other problem on Linux and macOS, and fails at once on Windows.
tags: [pool]
variants:
  broken:
    program: broken.py
    expect:
      - when: {os: windows}
        outcome: fail
        cause: start-method-unavailable
      - when: {start_method: fork}
        outcome: pass
      - outcome: untested
  fixed:
    program: fixed.py
