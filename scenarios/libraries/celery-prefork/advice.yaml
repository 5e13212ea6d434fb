package: celery
signatures: [state-not-inherited]
match:
  - at: 'celery/app/trace\.py::fast_trace_task'
broken_in: "5.6.3"
mended_in: "5.7.0"
fix: >-
  Start Celery's worker with `--pool=solo`, which runs the tasks in the worker's own process.
