package: grpcio
signatures: [local-object, lambda, lock, unpicklable-object, pickle-identity]
match:
  - type: '^grpc\._channel\.'
  - at: 'grpc\._cython\.cygrpc\.Channel'
fix: >-
  Send the address, and open the gRPC channel in the worker. Under fork, start the workers before the parent
  uses gRPC.
