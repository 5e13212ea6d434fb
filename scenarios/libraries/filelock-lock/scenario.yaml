title: "filelock: a FileLock handed to a process"
summary: The lock is meant for processes, but its object belongs to one. Send the path.
library: filelock
references:
  - https://github.com/girder/large_image/pull/2100
tags: [libraries]
python: ">=3.11"
requires: [filelock==4.7.0]
timeout: 60
variants:
  broken:
    program: broken.py
    expect:
      - outcome: fail
        cause: lock
  fixed:
    program: fixed.py
