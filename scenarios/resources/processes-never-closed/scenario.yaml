title: Finished processes that keep their descriptors
summary: >-
  Each Process object holds its pipes until it is closed or dropped. The program runs under a low limit,
  as on macOS.
tags: [process]
python: ">=3.8"
os: [linux, macos]
variants:
  broken:
    program: broken.py
    expect:
      - outcome: fail
        cause: too-many-handles
  fixed:
    program: fixed.py
