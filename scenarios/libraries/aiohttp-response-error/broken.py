import asyncio
from concurrent.futures import ProcessPoolExecutor

import aiohttp
from aiohttp import test_utils, web


async def fetch(path):
    async with test_utils.TestServer(web.Application(), host="127.0.0.1") as server:
        session = aiohttp.ClientSession(raise_for_status=True)
        async with session, session.get(server.make_url(path)) as response:
            return response.status


def status_of(path):
    return asyncio.run(fetch(path))


if __name__ == "__main__":
    with ProcessPoolExecutor(1) as pool:
        try:
            print(pool.submit(status_of, "/gone").result())
        except aiohttp.ClientResponseError as error:
            print(error.status)
