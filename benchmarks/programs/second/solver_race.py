"""Try several factoring strategies at once, keep the first answer and stop the rest."""

import itertools
import math
import multiprocessing
import time
from multiprocessing.connection import wait

NUMBER = 10007 * 10009


def trial_division(n, answer):
    answer.send(next(d for d in itertools.count(2) if n % d == 0))


def fermat(n, answer):
    for a in itertools.count(math.isqrt(n) + 1):
        b = math.isqrt(a * a - n)
        if b * b == a * a - n:
            answer.send(a - b)
            return


def overnight_queue(n, answer):
    time.sleep(30)
    trial_division(n, answer)


if __name__ == "__main__":
    entrants = {}
    for strategy in (overnight_queue, trial_division, fermat):
        reader, writer = multiprocessing.Pipe(duplex=False)
        entrants[reader] = multiprocessing.Process(target=strategy, args=(NUMBER, writer))
        entrants[reader].start()
        writer.close()
    factor = wait(list(entrants))[0].recv()
    for process in entrants.values():
        process.terminate()
        process.join()
    print(f"{NUMBER} = {factor} x {NUMBER // factor}")
