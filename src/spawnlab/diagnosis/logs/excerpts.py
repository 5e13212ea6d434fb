"""Cuts a log of any size down to what is worth reading, in one pass and bounded memory."""

from __future__ import annotations

import codecs
import heapq
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain

from spawnlab.diagnosis.signatures import Match, log_data, signature_data, squeeze, squeezed_pattern

WHOLE = 512 * 1024  # a log up to this size is read whole
_BEFORE, _AFTER = 12_000, 2_000
_MAX_PER_WORDING, _MAX_PER_KIND = 3, 24
_MAX_NEW_PER_CHUNK = 100
_MAX_REMEMBERED = 100_000
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_HEX_DIGITS = b"0123456789abcdef"


def readable_text(chunks: Iterable[bytes]) -> str:
    stream = _as_utf8(iter(chunks))
    head = b""
    for chunk in stream:
        head += chunk
        if len(head) > WHOLE:
            head = b"\n\n".join(_Excerpter().excerpts(chain([head], stream)))
    return head.decode("utf-8-sig", "replace")


def _as_utf8(chunks: Iterator[bytes]) -> Iterator[bytes]:
    from charset_normalizer import from_bytes

    first = next(chunks, b"")
    match = from_bytes(first, cp_isolation=_ENCODINGS, threshold=1, preemptive_behaviour=False).best()
    encoding = match.encoding if match else "utf_8"
    return (text.encode() for text in codecs.iterdecode(chain([first], chunks), encoding, "replace"))


def _clue(rule: Match) -> str:
    """What to look for in the middle of a text. A pattern that fits nearly anything is no clue."""
    telling = (one for one in (rule.message, rule.type) if one and not one.startswith(("^(?!", "^$")))
    return next(telling, "").removesuffix("|^$").removeprefix("^")


class _Excerpter:
    def __init__(self) -> None:
        rules = [match for match, _ in signature_data().matches]
        self._clues = [squeezed_pattern(clue) for clue in sorted({_clue(rule) for rule in rules} - {""})]
        self._telling_frames = [frame.encode() for frame in log_data().telling_frames]
        self._anchors = [
            re.compile(re.escape(word.encode()) + rb"[^\n]{0,160}") for word in log_data().anchors
        ]
        self._kinds: dict[bytes, int | None] = {}
        self._taken: Counter[object] = Counter()

    def excerpts(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        block, first = b"", True
        for chunk in chunks:
            block = block[-_BEFORE - _AFTER :] + chunk
            if first:
                yield block[:_BEFORE]
            first = False
            end = 0
            for place in sorted(self._places(block)):
                if place + _AFTER // 2 > end:
                    start, end = max(end, place - _BEFORE), place + _AFTER
                    yield block[start:end]
        yield block[-_BEFORE:]

    def _places(self, block: bytes) -> Iterator[int]:
        for frame in self._telling_frames:
            if self._taken[frame] < _MAX_PER_WORDING and (place := block.find(frame)) >= 0:
                self._taken[frame] += 1
                yield place
        # One example of each wording: numbers and ids aside, a log has few.
        hits = list(chain.from_iterable(anchor.findall(block) for anchor in self._anchors))
        without_numbers = b"\n".join(hits).translate(None, _HEX_DIGITS)  # in one call, for speed
        worded = without_numbers.split(b"\n")
        if not any(wording not in self._kinds or self._is_wanted(wording) for wording in set(worded)):
            return
        wordings = dict(zip(worded, hits, strict=False))
        for wording in self._rarest([wording for wording in wordings if wording not in self._kinds]):
            place = block.find(wordings[wording])
            self._kinds[wording] = self._kind(block[max(0, place - 120) : place + 300])
        for wording in sorted(filter(self._is_wanted, wordings)):
            if self._is_wanted(wording):  # an earlier wording may have filled its kind
                self._taken.update((self._kinds[wording], wording))
                yield block.find(wordings[wording])

    def _is_wanted(self, wording: bytes) -> bool:
        kind = self._kinds.get(wording)
        return (
            kind is not None and self._taken[kind] < _MAX_PER_KIND and self._taken[wording] < _MAX_PER_WORDING
        )

    def _rarest(self, wordings: list[bytes]) -> list[bytes]:
        """Bounds the work where every line is worded anew. Such lines still tend to begin alike."""
        if len(self._kinds) > _MAX_REMEMBERED:
            self._kinds.clear()
        beginnings = Counter(wording[:12] for wording in wordings)
        return heapq.nsmallest(
            _MAX_NEW_PER_CHUNK, wordings, key=lambda wording: (beginnings[wording[:12]], wording)
        )

    def _kind(self, around: bytes) -> int | None:
        text = squeeze(around.decode("utf-8", "replace"))
        return next((index for index, clue in enumerate(self._clues) if clue.search(text)), None)
