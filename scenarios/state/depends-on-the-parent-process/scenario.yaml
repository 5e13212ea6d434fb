title: A child that takes its parent for the program
summary: >-
  Under forkserver a child's parent is the server. No variable differs, so the difference is shown with no
  cause.
tags: [process]
python: ">=3.8"
os: [linux, macos]
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: forkserver}
        outcome: diverged
        cause: unexplained-difference
  fixed:
    program: fixed.py
