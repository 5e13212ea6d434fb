title: "OpenTelemetry: a concurrent span processor after a fork"
summary: A forked child hands its span to a pool of threads that it does not have, and waits for ever.
library: opentelemetry-sdk
references:
  - https://github.com/open-telemetry/opentelemetry-python/issues/2349
  - https://github.com/open-telemetry/opentelemetry-python/pull/4862
tags: [libraries, hang]
python: ">=3.9"
requires: [opentelemetry-sdk==1.39.1]
timeout: 30
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: fork}
        outcome: hang
        cause: thread-lost-in-fork
  fixed:
    program: fixed.py
  upgraded:
    program: broken.py
    requires: [opentelemetry-sdk==1.40.0]
