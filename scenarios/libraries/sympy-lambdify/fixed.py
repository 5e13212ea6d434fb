import multiprocessing

import sympy
from sympy.abc import x


def tabulate(expression):
    function = sympy.lambdify(x, expression, "math")
    print([function(number) for number in range(3)])


if __name__ == "__main__":
    process = multiprocessing.Process(target=tabulate, args=(x**2 + 1,))
    process.start()
    process.join()
