package: h5py
signatures: [local-object, lambda, lock, unpicklable-object, pickle-identity]
match:
  - type: '^h5py\.'
  - message: 'h5py objects cannot be pickled'
fix: >-
  Send the file's path and the dataset's name, and open the HDF5 file in the worker.
