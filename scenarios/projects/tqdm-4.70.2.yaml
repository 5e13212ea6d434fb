package: tqdm==4.70.2
summary: Its process_map runs a function in a ProcessPoolExecutor, and hands the bars' lock to each worker.
tags: [projects]
tests: [tests/tests_concurrent.py, tests/tests_synchronisation.py]
keyword: (test_concurrent_map and process_map) or test_imap
