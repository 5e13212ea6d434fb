import multiprocessing

from sqlalchemy import create_engine, text

engine = create_engine("sqlite:///shop.db")


def report():
    engine.dispose(close=False)
    with engine.connect() as connection:
        print(connection.scalar(text("select 6 * 7")))


if __name__ == "__main__":
    process = multiprocessing.Process(target=report)
    process.start()
    process.join()
