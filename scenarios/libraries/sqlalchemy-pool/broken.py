import multiprocessing
import os

import server
from sqlalchemy import create_engine, text

if __name__ == "__main__":
    os.environ["SHOP_DATABASE"] = f"mysql+pymysql://shop@127.0.0.1:{server.start()}"
engine = create_engine(os.environ["SHOP_DATABASE"])


def session_id():
    with engine.connect() as connection:
        return connection.scalar(text("select connection_id()"))


def work(parents_id):
    print("on the parent's connection:", session_id() == parents_id)


if __name__ == "__main__":
    for _ in range(2):
        process = multiprocessing.Process(target=work, args=(session_id(),))
        process.start()
        process.join()
