from joblib import Parallel, delayed

if __name__ == "__main__":
    with_tax = delayed(lambda price: price * 120 // 100)
    print(Parallel(n_jobs=2)(with_tax(price) for price in (10, 25)))
