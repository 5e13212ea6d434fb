package: opentelemetry-sdk==1.46.2
summary: Its batch processors start afresh in a forked child, and their tests pin fork.
tags: [projects]
tests: [tests/shared_internal/test_batch_processor.py]
keyword: test_batch_telemetry_record_processor_fork
expect:
  - when: {start_method: [spawn, forkserver]}
    outcome: untested
