title: "Keras 2.0: a closure as the enqueuer's target"
summary: GeneratorEnqueuer.start defined its worker as a local function. Release 2.2.3 no longer does.
library: keras
references:
  - https://github.com/keras-team/keras/issues/6582
tags: [libraries]
python: "3.6"
no_deps: true
requires: [numpy==1.19.5, pyyaml==5.4.1, scipy==1.5.4, six==1.17.0, theano==1.0.5]
timeout: 90
variants:
  broken:
    program: enqueue.py
    requires: [keras==2.0.6]
    expect:
      - when: {start_method: fork}
        outcome: pass
      - outcome: fail
        cause: local-object
  fixed:
    program: enqueue.py
    requires: [keras==2.2.3, keras-applications==1.0.6, keras-preprocessing==1.0.5]
