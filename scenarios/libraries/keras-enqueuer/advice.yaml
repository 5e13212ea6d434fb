package: keras
signatures: [local-object]
match:
  - message: 'GeneratorEnqueuer\.start\..*data_generator_task'
broken_in: "2.0.6"
mended_in: "2.2.3"
