title: "boto3: a client handed to a process"
summary: >-
  A client's class is made at run time, so pickle cannot find it by name. The programs only sign a link, and
  connect to nothing.
library: boto3
references:
  - https://github.com/boto/botocore/issues/636
tags: [libraries]
python: ">=3.10"
requires: [boto3==1.45.8]
timeout: 60
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: fork}
        outcome: pass
      - outcome: fail
        cause: pickle-identity
  fixed:
    program: fixed.py
