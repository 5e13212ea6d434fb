package: opentelemetry-sdk
signatures: [thread-lost-in-fork]
match:
  - waits: 'opentelemetry/sdk/trace/__init__\.py::_submit_and_await'
broken_in: "1.39.1"
mended_in: "1.40.0"
fix: >-
  Make the TracerProvider in each worker, after the fork.
