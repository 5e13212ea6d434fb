from pathos.pools import ProcessPool

if __name__ == "__main__":
    rate = 3
    pool = ProcessPool(1)
    print(pool.map(lambda hours, rate: hours * rate, [2, 8], [rate, rate]))
    pool.close()
    pool.join()
