"""Starts the supervisor. It is run as `python -I -S supervise.py`, which puts no folder on the path."""

import os
import sys

if sys.hexversion < 0x03060000:
    sys.exit("this is Python %d.%d, and spawnlab needs 3.6 or later" % sys.version_info[:2])

sys.path.insert(0, os.path.dirname(os.path.abspath(__file__)))

from _spawnlab_supervisor.serve import main

main()
