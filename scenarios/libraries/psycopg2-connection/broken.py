import functools
import multiprocessing

import psycopg2
import server


@functools.cache
def connection(folder):
    return psycopg2.connect(host=folder, user="postgres")


def ask(database, query):
    with database.cursor() as cursor:
        cursor.execute(query)
        print(cursor.fetchone())


def job(folder):
    database = connection(folder)
    ask(database, "SELECT 'in the child'")
    database.close()


if __name__ == "__main__":
    with server.running() as folder:
        ask(connection(folder), "SELECT 'before'")
        child = multiprocessing.Process(target=job, args=(folder,))
        child.start()
        child.join()
        ask(connection(folder), "SELECT 'after'")
