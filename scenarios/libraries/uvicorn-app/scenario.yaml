title: "Uvicorn: an application object handed to the server's process"
summary: A Starlette or FastAPI application holds local functions. Uvicorn takes its import string instead.
library: uvicorn
references:
  - https://github.com/Kludex/uvicorn/issues/478
  - https://github.com/Kludex/uvicorn/issues/484
tags: [libraries]
python: ">=3.11"
requires: [uvicorn==0.58.0, starlette==1.11.2]
timeout: 60
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: fork}
        outcome: pass
      - outcome: fail
        cause: local-object
  fixed:
    program: fixed.py
