title: A worker for every core of a large machine
summary: >-
  Windows cannot wait on more than 63 handles. The program asks for 64 workers, as it would on such a
  machine.
tags: [executor]
python: ">=3.9"  # earlier versions start all the workers at once
os: windows
variants:
  broken:
    program: broken.py
    expect:
      - when: {os: windows}
        outcome: fail
        cause: too-many-handles
  fixed:
    program: fixed.py
