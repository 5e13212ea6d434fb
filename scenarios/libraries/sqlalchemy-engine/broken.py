import multiprocessing

from sqlalchemy import create_engine, text


def report(engine):
    with engine.connect() as connection:
        print(connection.scalar(text("select 6 * 7")))


if __name__ == "__main__":
    process = multiprocessing.Process(target=report, args=(create_engine("sqlite:///shop.db"),))
    process.start()
    process.join()
