import multiprocessing

from jinja2 import Template


def render(template, name):
    print(template.render(name=name))


if __name__ == "__main__":
    process = multiprocessing.Process(target=render, args=(Template("Dear {{ name }},"), "Ada"))
    process.start()
    process.join()
