import importlib
import multiprocessing
import pathlib
import sys


def load_plugin(folder, name):
    sys.path.append(str(folder))
    return importlib.import_module(name)


if __name__ == "__main__":
    plugins = pathlib.Path("plugins").absolute()
    plugins.mkdir(exist_ok=True)
    (plugins / "greeter.py").write_text("def run():\n    print('plugin ran')\n")
    host = multiprocessing.Process(target=load_plugin(plugins, "greeter").run)
    host.start()
    host.join()
