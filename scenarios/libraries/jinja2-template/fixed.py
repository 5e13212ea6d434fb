import multiprocessing

from jinja2 import Template


def render(source, name):
    print(Template(source).render(name=name))


if __name__ == "__main__":
    process = multiprocessing.Process(target=render, args=("Dear {{ name }},", "Ada"))
    process.start()
    process.join()
