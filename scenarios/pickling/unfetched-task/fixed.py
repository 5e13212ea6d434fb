import multiprocessing


def archive(day):
    print("archived", day)


def main():
    pool = multiprocessing.Pool(1)
    pool.apply_async(archive, ("monday",)).get()
    pool.close()
    pool.join()


if __name__ == "__main__":
    main()
