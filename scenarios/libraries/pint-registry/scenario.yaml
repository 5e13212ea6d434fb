title: "Pint: a unit that only the parent defined"
summary: A quantity is rebuilt in the application registry of the process that receives it. Set that up at import.
library: pint
references:
  - https://github.com/BAMWelDX/weldx/issues/280
  - https://github.com/hgrecco/pint/issues/1815
tags: [libraries]
python: ">=3.11"
requires: [pint==0.25.3]
timeout: 60
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: fork}
        outcome: pass
      - outcome: fail
        cause: unpickle-failed
  fixed:
    program: fixed.py
