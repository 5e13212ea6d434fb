title: A temporary folder with a long path
summary: >-
  A Manager's socket is made in it, and a socket's path ends at about a hundred bytes. Later Pythons fall
  back on another folder.
tags: [manager]
os: [linux, macos]
variants:
  broken:
    program: broken.py
    expect:
      - when: {python: ">=3.13"}
        outcome: [pass, fail]
        cause: socket-path-too-long
      # These use an address with no path on Linux, in their earlier patch releases.
      - when: {python: ">=3.9,<=3.10"}
        outcome: [pass, fail]
        cause: socket-path-too-long
      - outcome: fail
        cause: socket-path-too-long
  fixed:
    program: fixed.py
