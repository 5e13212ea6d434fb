package: fasteners==0.20
summary: Its tests crash a child on purpose while it holds a lock, to see that the next child can take it.
tags: [projects]
tests: [tests/test_reader_writer_lock.py]
keyword: upon_crash
