package: keras
signatures: [generator]
match:
  - at: 'keras/utils/data_utils\.py'
fix: >-
  Give Keras an instance of a module-level class with `__next__` in place of the generator.
