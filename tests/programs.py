"""Runs a table of small programs in one `spawnlab run`."""

import textwrap

import spawnlab
from spawnlab.codec import encode

TEMPLATE = """\
import atexit, logging, multiprocessing as mp, os, random, socket, sys, threading, time
from concurrent.futures import ProcessPoolExecutor
from unittest import mock
def run(target, *args):
    child = mp.Process(target=target, args=args)
    child.start()
    child.join()
    return child
{top}
def work(*given):
{work}
if __name__ == "__main__":
{main}
"""


def program(top="", work="pass", main="run(work)"):
    return TEMPLATE.format(top=top, work=textwrap.indent(work, "    "), main=textwrap.indent(main, "    "))


def run_table(lab, programs, *options):
    """The cells, by the program's name and the start method."""
    return _table(lab, programs, lambda: lab("run", *options).cells)


def table_with_values(lab, programs, **keywords):
    """The same from the API, which has the values that no file gets."""
    return _table(lab, programs, lambda: encode(spawnlab.run(cwd=lab.folder, **keywords).cells))


def _table(lab, programs, run):
    for name, source in programs.items():
        lab.scenario(source, name.replace(" ", "-"), timeout=60)
    cells = run()
    return {(cell["scenario"].replace("-", " "), cell["start_method"]): cell for cell in cells}


def verdict(cell):
    return " ".join([cell["outcome"], *filter(None, [cell["cause"]])])


def inherited(findings):
    return {one["name"]: one for finding in findings for one in finding.get("inherited", ())}
