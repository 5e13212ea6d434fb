import multiprocessing

from sqlalchemy import create_engine, text

engine = create_engine("sqlite:///shop.db")


def stage(item):
    with engine.begin() as connection:
        connection.execute(text("create temporary table staged (item)"))
        connection.execute(text("insert into staged values (:item)"), {"item": item})
        print(connection.scalars(text("select item from staged")).all())


def work(item):
    stage(item)


if __name__ == "__main__":
    stage("tea")
    process = multiprocessing.Process(target=work, args=("jam",))
    process.start()
    process.join()
