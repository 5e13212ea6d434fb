# Runs in the checked environment, as `python -c`, on 3.6 or later. It prints the requirement for each importable name.
import re
import sys
from pathlib import Path

found = {}
for record in (record for folder in reversed(sys.path) for record in Path(folder).glob("*.dist-info/RECORD")):
    name, _, version = record.parent.stem.partition("-")
    tops = set(re.findall(r"^(\w+)(?:/|\.)(?:\S*\.)?(?:py|so|pyd),", record.read_text("utf-8"), re.MULTILINE))
    for top in tops:
        found.setdefault(top, {})[name] = "{}=={}".format(name.replace("_", "-"), version)
for top in found:
    print("has", top, *sorted(found[top].values()))
