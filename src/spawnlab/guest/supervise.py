"""Starts the supervisor. It is run as `python -I -S supervise.py`, which puts no folder on the path."""

import os
import sys

if sys.hexversion < 0x03060000:
    sys.exit("this is Python %d.%d, and spawnlab needs 3.6 or later" % sys.version_info[:2])


def compile_guest(guest_folder):
    # type: (str) -> None
    """Under PYTHONDONTWRITEBYTECODE, every process of every cell would compile the probe again."""
    from importlib.machinery import SourceFileLoader

    for folder, _, names in os.walk(guest_folder):
        for source in (os.path.join(folder, name) for name in names if name.endswith(".py")):
            loader = SourceFileLoader("guest", source)
            try:
                loader.get_code("guest")
            except (EOFError, ImportError, TypeError, ValueError):  # its bytecode is damaged
                from importlib.util import cache_from_source

                try:
                    os.remove(cache_from_source(source))
                except FileNotFoundError:
                    continue  # another supervisor is mending it
                loader.get_code("guest")


guest = sys.modules.setdefault("_spawnlab", type(sys)("_spawnlab"))
guest.__path__ = [os.path.dirname(os.path.abspath(__file__))]
compile_guest(guest.__path__[0])
__import__("_spawnlab.supervisor.serve", fromlist=["_"]).main()
