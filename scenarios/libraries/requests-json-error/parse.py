import io
from concurrent.futures import ProcessPoolExecutor

import requests


def parse(body):
    response = requests.Response()
    response.raw = io.BytesIO(body)
    return response.json()


if __name__ == "__main__":
    with ProcessPoolExecutor(1) as pool:
        try:
            print(pool.submit(parse, b"<h1>Bad Gateway</h1>").result())
        except requests.JSONDecodeError:
            print("the reply is not JSON")
