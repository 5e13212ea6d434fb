package: whoosh-reloaded==2.7.5
summary: It builds a search index in several processes, and merges what they wrote.
tags: [projects]
tests: [tests/test_mpwriter.py]
keyword: test_basic_multi or test_merge_multi or test_multisegment
