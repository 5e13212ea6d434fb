title: "Keras 2.2: a generator sent to the enqueuer's Pool"
summary: >-
  What keras-retinanet's users met. The error ends a background thread, and training then waits for ever.
  No release of Keras 2.2 or 2.3 fixes it; an iterator class does.
library: keras
references:
  - https://github.com/fizyr/keras-retinanet/issues/967
tags: [libraries, hang]
python: "3.6"
no_deps: true
requires: [numpy==1.19.5, pyyaml==5.4.1, scipy==1.5.4, six==1.17.0, theano==1.0.5,
  keras==2.2.4, keras-applications==1.0.8, keras-preprocessing==1.1.2]
timeout: 90
variants:
  broken:
    program: broken.py
    expect:
      - when: {start_method: fork}
        outcome: pass
      - outcome: hang
        cause: generator
  fixed:
    program: fixed.py
