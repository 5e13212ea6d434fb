import dask.bag

words = dask.bag.from_sequence(["fork", "spawn", "forkserver"], npartitions=1)
print(words.map(len).sum().compute(num_workers=1))
