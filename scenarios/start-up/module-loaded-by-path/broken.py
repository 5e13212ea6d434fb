import importlib.util
import multiprocessing
import pathlib
import sys


def load_plugin(folder, name):
    spec = importlib.util.spec_from_file_location(name, str(folder / f"{name}.py"))
    sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])
    return sys.modules[name]


if __name__ == "__main__":
    plugins = pathlib.Path("plugins").absolute()
    plugins.mkdir(exist_ok=True)
    (plugins / "greeter.py").write_text("def run():\n    print('plugin ran')\n")
    host = multiprocessing.Process(target=load_plugin(plugins, "greeter").run)
    host.start()
    host.join()
