import dask.bag

if __name__ == "__main__":
    words = dask.bag.from_sequence(["fork", "spawn", "forkserver"], npartitions=1)
    print(words.map(len).sum().compute(num_workers=1))
