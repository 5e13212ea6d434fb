title: "batchgenerators: a ctypes pointer in the user's loader"
summary: >-
  The augmenter sends the whole loader to its workers. The pointer is the user's, so the fix is too; the
  library only adds the misleading last error.
library: batchgenerators
references:
  - https://github.com/MIC-DKFZ/batchgenerators/issues/92
tags: [libraries]
python: ">=3.8,<3.15"
no_deps: true
requires:
  - batchgenerators==0.23
  - future==1.0.0
  - threadpoolctl==3.5.0
  - numpy==1.24.4; python_version < "3.12"
  - scipy==1.10.1; python_version < "3.12"
  - numpy==2.3.5; python_version >= "3.12"
  - scipy==1.16.3; python_version >= "3.12"
timeout: 90
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: fork}
        outcome: pass
      - when: {os: windows, python: ">=3.10"}  # there the clean-up fails earlier, on a closed handle
        outcome: fail
        cause: ctypes-pointer
      - outcome: fail
        cause: ctypes-pointer
        symptoms: [cleanup-after-failed-start]
  fixed:
    program: fixed.py
