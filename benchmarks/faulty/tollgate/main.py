"""Prices a day of journeys on a toll road."""

import argparse
import logging
import sys

from tollgate import settings
from tollgate.engine import Engine
from tollgate.journeys import simulate_day
from tollgate.report import Report

log = logging.getLogger("tollgate")


def parse_arguments(words):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--journeys", type=int, default=60)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--seed", type=int, default=7)
    parser.add_argument("--season", choices=sorted(settings.SEASONS), default="summer")
    parser.add_argument("--format", choices=["text", "csv", "json"], default="text")
    parser.add_argument("--verbose", action="store_true")
    return parser.parse_args(words)


def show(report, style):
    if style == "csv":
        return report.as_csv()
    if style == "json":
        return report.as_json()
    return report.as_text()


def main(words):
    options = parse_arguments(words)
    if options.verbose:
        logging.basicConfig(level=logging.DEBUG)
    config = settings.load(options.season, workers=options.workers)
    problems = settings.validate(config)
    if problems:
        for problem in problems:
            print("error:", problem, file=sys.stderr)
        return 2
    journeys = simulate_day(options.journeys, options.seed)
    log.debug("%d journeys", len(journeys))
    engine = Engine(config)
    charges = engine.run(journeys)
    report = Report(config.currency)
    for charge in charges:
        report.add(charge)
    print(show(report, options.format))
    print(engine.meter.summary())
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
