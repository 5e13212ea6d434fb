import configparser
import sys
from dataclasses import dataclass
from multiprocessing import Process

SITE_CONFIG = """
[quota]
megabytes = 500
"""
USAGE = {"amara": [40, 85], "bjorn": [210, 95, 30], "chen": [12]}


@dataclass
class Policy:
    megabytes: int = 250

    def load(self, text):
        parser = configparser.ConfigParser()
        parser.read_string(text)
        self.megabytes = parser.getint("quota", "megabytes")


policy = Policy()


def probe(user):
    sys.exit(0 if sum(USAGE[user]) <= policy.megabytes else 2)


if __name__ == "__main__":
    policy.load(SITE_CONFIG)
    probes = [Process(target=probe, args=(user,), name=user) for user in USAGE]
    for p in probes:
        p.start()
    for p in probes:
        p.join()
    print(sum(p.exitcode is not None for p in probes), "mailboxes probed")
