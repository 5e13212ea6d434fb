package: zarr==2.18.7
summary: Its ProcessSynchronizer lets the workers of a Pool write to one array or group, by locking files.
tags: [projects]
tests: [zarr/tests/test_sync.py]
keyword: ProcessSynchronizer and (test_parallel_append or test_parallel_create_group)
requires: [msgpack]  # its workflow names a release that has no wheel
