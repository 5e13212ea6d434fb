import multiprocessing


def main():
    def archive(day):
        print("archived", day)

    pool = multiprocessing.Pool(1)
    pool.apply_async(archive, ("monday",))
    pool.close()
    pool.join()


if __name__ == "__main__":
    main()
