package: pyzmq
signatures: [local-object, lambda, lock, unpicklable-object, pickle-identity]
match:
  - type: '^zmq\.sugar\.context\.Context$'
  - at: 'zmq\.backend\..*Context'
fix: >-
  Make a zmq.Context in each process, and send only addresses. A forked copy of a context can lose messages.
