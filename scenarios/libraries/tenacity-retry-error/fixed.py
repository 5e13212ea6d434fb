from concurrent.futures import ProcessPoolExecutor

from tenacity import retry, stop_after_attempt


@retry(stop=stop_after_attempt(2), reraise=True)
def reserve(seat):
    raise TimeoutError(seat)


if __name__ == "__main__":
    with ProcessPoolExecutor(1) as pool:
        try:
            pool.submit(reserve, "12A").result()
        except TimeoutError:
            print("gave up")
