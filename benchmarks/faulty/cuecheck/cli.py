"""Check the subtitles of the bundled episodes against a house style."""

import argparse
import sys
from collections import Counter

from captions import REGISTRY, Reviewer, settings
from captions.model import format_time
from captions.samples import season


def build_parser():
    parser = argparse.ArgumentParser(prog="cuecheck", description=__doc__)
    parser.add_argument("--style", choices=sorted(settings.STYLES), default="broadcast")
    parser.add_argument("--episodes", type=int, default=3, help="how many episodes to check")
    parser.add_argument("--jobs", type=int, default=2, help="worker processes")
    parser.add_argument("--skip", action="append", default=[], choices=sorted(REGISTRY))
    parser.add_argument("--show", type=int, default=4, help="findings to list per episode")
    return parser


def print_review(review, limit):
    print(f"{review.title}: {review.cues} cues, {len(review.findings)} findings")
    for finding in review.findings[:limit]:
        print(f"  {format_time(finding.at)} [{finding.rule}] {finding.message}")
    hidden = len(review.findings) - limit
    if hidden > 0:
        print(f"  ... and {hidden} more")


def print_totals(reviews, repairs):
    before = Counter(finding.rule for review in reviews for finding in review.findings)
    after = Counter(finding.rule for review in repairs for finding in review.findings)
    print(f"\n{'rule':<14}{'found':>6}{'after repair':>14}")
    for name in sorted(before | after):
        print(f"{name:<14}{before[name]:>6}{after[name]:>14}")


def print_pace(repairs):
    print("\nafter repair:")
    for review in repairs:
        pace = review.busiest
        print(
            f"  {review.title}: {review.clean_share:.0%} clean, {len(review.paces)} scenes, "
            f"busiest {pace.words_per_minute:.0f} words a minute ({pace.density:.0%} on screen)"
        )


def main(argv=None):
    parser = build_parser()
    args = parser.parse_args(argv)
    if args.jobs < 1 or args.episodes < 1:
        parser.error("--jobs and --episodes must be positive")
    settings.use_style(args.style)
    reviewer = Reviewer(name for name in REGISTRY if name not in args.skip)
    reviews, repairs = reviewer.run(season(args.episodes), args.jobs)
    print(f"style: {args.style} ({settings.describe()})\n")
    for review in reviews:
        print_review(review, args.show)
    print_totals(reviews, repairs)
    print_pace(repairs)
    return 0


if __name__ == "__main__":
    sys.exit(main())
