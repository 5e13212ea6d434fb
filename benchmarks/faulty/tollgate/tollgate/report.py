"""Totals, as text, CSV or JSON."""

import csv
import io
import json
import statistics
from collections import Counter, defaultdict

from .settings import CURRENCIES


def money(cents, currency):
    places = CURRENCIES[currency]
    return f"{cents / 10**places:,.{places}f} {currency}"


def table(rows):
    widths = [max(len(row[column]) for row in rows) for column in range(len(rows[0]))]
    lines = []
    for row in rows:
        cells = [cell.rjust(widths[column]) for column, cell in enumerate(row)]
        lines.append("  ".join(cells))
    lines.insert(1, "-" * len(lines[0]))
    return "\n".join(lines)


def histogram(values, buckets=5, width=30):
    if not values:
        return []
    step = max(values) // buckets + 1
    counts = Counter(value // step for value in values)
    tallest = max(counts.values())
    lines = []
    for bucket in range(buckets):
        bar = "#" * (counts[bucket] * width // tallest)
        lines.append(f"{bucket * step:>6} {bar}")
    return lines


class Report:
    def __init__(self, currency):
        self.currency = currency
        self.by_kind = defaultdict(list)
        self.reasons = Counter()
        self.plates = Counter()

    def add(self, charge):
        self.by_kind[charge.kind].append(charge.cents)
        self.reasons.update(charge.reasons)
        self.plates[charge.plate] += charge.cents

    @property
    def amounts(self):
        return [cents for charges in self.by_kind.values() for cents in charges]

    @property
    def total(self):
        return sum(self.amounts)

    def rows(self):
        for kind in sorted(self.by_kind):
            charges = self.by_kind[kind]
            yield kind, len(charges), sum(charges), round(statistics.median(charges))

    def best_customers(self, count=3):
        ranked = sorted(self.plates.items(), key=lambda entry: (-entry[1], entry[0]))
        return ranked[:count]

    def share_of(self, kind):
        if not self.total:
            return 0.0
        return sum(self.by_kind[kind]) / self.total

    def as_text(self):
        rows = [("kind", "journeys", "total", "median", "share")]
        for kind, count, total, median in self.rows():
            amounts = [money(cents, self.currency) for cents in (total, median)]
            rows.append((kind, str(count), *amounts, f"{self.share_of(kind):.0%}"))
        lines = [table(rows), ""]
        lines.extend(histogram(self.amounts))
        for plate, cents in self.best_customers():
            lines.append(f"{plate} paid {money(cents, self.currency)}")
        for reason, count in sorted(self.reasons.items()):
            lines.append(f"{reason}: {count} times")
        lines.append(f"total {money(self.total, self.currency)}")
        return "\n".join(lines)

    def as_csv(self):
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(["kind", "journeys", "total", "median"])
        writer.writerows(self.rows())
        return text.getvalue()

    def as_json(self):
        document = {
            "currency": self.currency,
            "total": self.total,
            "kinds": {kind: {"journeys": count, "total": total} for kind, count, total, _ in self.rows()},
            "reasons": dict(self.reasons),
        }
        return json.dumps(document, indent=2, sort_keys=True)

    def merge(self, other):
        if other.currency != self.currency:
            raise ValueError("the currencies differ")
        for kind, charges in other.by_kind.items():
            self.by_kind[kind].extend(charges)
        self.reasons.update(other.reasons)
        self.plates.update(other.plates)
        return self
