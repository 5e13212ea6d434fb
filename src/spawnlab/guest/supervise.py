"""Starts the supervisor. It is run as `python -I -S supervise.py`, which puts no folder on the path."""

import os
import sys

if sys.hexversion < 0x03060000:
    sys.exit("this is Python %d.%d, and spawnlab needs 3.6 or later" % sys.version_info[:2])

guest = sys.modules.setdefault("_spawnlab", type(sys)("_spawnlab"))
guest.__path__ = [os.path.dirname(os.path.abspath(__file__))]
__import__("_spawnlab.supervisor.serve", fromlist=["_"]).main()
