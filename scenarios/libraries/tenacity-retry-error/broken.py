from concurrent.futures import ProcessPoolExecutor

from tenacity import RetryError, retry, stop_after_attempt


@retry(stop=stop_after_attempt(2))
def reserve(seat):
    raise TimeoutError(seat)


if __name__ == "__main__":
    with ProcessPoolExecutor(1) as pool:
        try:
            pool.submit(reserve, "12A").result()
        except RetryError:
            print("gave up")
