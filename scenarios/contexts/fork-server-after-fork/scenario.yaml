title: The fork server, used after os.fork()
summary: >-
  A copy made by os.fork() inherits its parent's handle on the fork server, and cannot wait for a process that
  is not its child.
tags: [process]
os: [linux, macos]
python: ">=3.7"
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: forkserver}
        outcome: fail
        cause: not-a-child
  fixed:
    program: fixed.py
