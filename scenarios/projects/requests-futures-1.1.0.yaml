package: requests-futures==1.1.0
summary: FuturesSession can send its HTTP requests from a ProcessPoolExecutor.
tags: [projects]
tests: ["tests/test_requests_futures.py::RequestsProcessPoolTestCase"]
keyword: test_futures_existing_session or test_hooks_response or test_context_with_session
