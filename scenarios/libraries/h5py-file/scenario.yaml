title: "h5py: an open dataset handed to a process"
summary: What an h5py object refers to lives in the HDF5 library of one process. Open the file in the worker.
library: h5py
references:
  - https://github.com/h5py/h5py/issues/531
  - https://github.com/qiuqiao/SOFA/issues/18
tags: [libraries]
python: ">=3.10,<3.15"
requires: [h5py==3.16.0]
timeout: 60
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: fork}
        outcome: pass
      - outcome: fail
        cause: unpicklable-object
  fixed:
    program: fixed.py
