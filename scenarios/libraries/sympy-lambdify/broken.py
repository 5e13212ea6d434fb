import multiprocessing

import sympy
from sympy.abc import x


def tabulate(function):
    print([function(number) for number in range(3)])


if __name__ == "__main__":
    process = multiprocessing.Process(target=tabulate, args=(sympy.lambdify(x, x**2 + 1, "math"),))
    process.start()
    process.join()
