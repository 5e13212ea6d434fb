title: "PyZMQ: a Context handed to a process"
summary: A context owns the threads that move its messages, so each process needs its own.
library: pyzmq
references:
  - https://github.com/zeromq/pyzmq/issues/1284
  - https://github.com/zeromq/pyzmq/issues/1222
tags: [libraries, hang]
python: ">=3.10"
requires: [pyzmq==27.3.0]
timeout: 60
variants:
  broken:
    program: broken.py
    timeout: 8  # the context's threads keep a hang from being proved
    expect:
      - when: {start_method: fork}
        outcome: [pass, hang]  # term does not wait in a copied context, so the reply races with the exit
      - outcome: fail
        cause: unpicklable-object
  fixed:
    program: fixed.py
