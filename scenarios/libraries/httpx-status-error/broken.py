from concurrent.futures import ProcessPoolExecutor

import httpx


def status_of(path):
    transport = httpx.MockTransport(lambda request: httpx.Response(404))
    with httpx.Client(transport=transport, base_url="http://127.0.0.1") as client:
        return client.get(path).raise_for_status().status_code


if __name__ == "__main__":
    with ProcessPoolExecutor(1) as pool:
        try:
            print(pool.submit(status_of, "/gone").result())
        except httpx.HTTPStatusError as error:
            print(error.response.status_code)
