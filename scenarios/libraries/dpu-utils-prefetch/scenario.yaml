title: "dpu-utils: a lambda as the prefetcher's target"
summary: >-
  DoubleBufferedIterator started its workers on lambdas, which broke tf2-gnn on Windows. Release 0.2.21
  replaced them.
library: dpu-utils
references:
  - https://github.com/microsoft/tf2-gnn/issues/31
tags: [libraries]
python: ">=3.8"
no_deps: true
requires:  # only what importing dpu_utils.utils needs
  - azure-common==1.1.28
  - azure-nspkg==3.0.2
  - azure-storage==0.36.0
  - certifi
  - cffi
  - charset-normalizer
  - cryptography==3.3.2; sys_platform != 'darwin'  # later ones do not load under Wine 8
  - cryptography==43.0.3; sys_platform == 'darwin'  # that one has no wheel for Arm
  - idna
  - numpy
  - pycparser
  - python-dateutil
  - requests
  - six
  - typing-extensions
  - urllib3
timeout: 60
variants:
  broken:
    program: prefetch.py
    requires: [dpu-utils==0.2.17]
    expect:
      - when: {start_method: fork}
        outcome: pass
      - outcome: fail
        cause: local-object
  fixed:
    program: prefetch.py
    requires: [dpu-utils==0.2.21]
