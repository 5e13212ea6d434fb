title: "grpcio: a channel handed to a worker"
summary: >-
  A channel belongs to gRPC's threads in one process. Start the workers before gRPC is used, and open a channel
  in each.
library: grpcio
references:
  - https://github.com/grpc/grpc/issues/18321
  - https://github.com/grpc/grpc/pull/14870
tags: [libraries]
python: ">=3.11"
requires: [grpcio==1.86.1]
timeout: 60
variants:
  broken:
    program: broken.py
    expect:
      - outcome: fail
        cause: unpicklable-object
  fixed:
    program: fixed.py
