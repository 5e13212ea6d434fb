"""Which names a piece of code uses."""

import opcode
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Dict, Iterator, List, Optional, Set, Tuple

_OPERATIONS = {number: name for name, number in opcode.opmap.items()}
_GLOBAL_SHIFT = int(sys.hexversion >= 0x030B0000)  # the lowest bit of these arguments became a flag
_ATTRIBUTE_SHIFT = int(sys.hexversion >= 0x030C0000)
_IMPORT_SHIFT = 2 if hasattr(sys, "get_lazy_imports") else 0
_MAX_REMEMBERED = 5000


class Use:
    """A global, or a module that is imported on the spot, and the attributes that are taken from it in a row."""

    def __init__(self, code: "CodeType", offset: int, name: str, how: str) -> None:
        self.code = code
        self.name = name
        self.how = how  # load, store or import
        self.attributes: "List[str]" = []
        self._offset = offset

    @property
    def line(self) -> int:
        if hasattr(self.code, "co_lines"):
            lines = (line for start, end, line in self.code.co_lines() if start <= self._offset < end)
            return next(lines, None) or self.code.co_firstlineno
        offset, line, table = 0, self.code.co_firstlineno, self.code.co_lnotab
        for step, change in zip(table[::2], table[1::2]):
            offset += step
            if offset > self._offset:
                break
            line += change - 256 * (change > 127)
        return line


class Names:
    def __init__(self, code: "CodeType") -> None:
        self.uses: "List[Use]" = []
        self.mentioned: "Set[str]" = set()  # attributes, and strings that could be names
        pending = [code]
        while pending:
            one = pending.pop()
            pending += [constant for constant in one.co_consts if type(constant) is type(code)]
            self.mentioned.update(one.co_names)
            self.mentioned.update(text for text in one.co_consts if type(text) is str and text.isidentifier())
            self.uses += _uses(one)


_remembered: "Dict[Tuple[str, CodeType], Names]" = {}


def names_in(code: "CodeType") -> Names:
    """With those of the functions and comprehensions inside it."""
    key = (code.co_filename, code)
    if key not in _remembered:
        if len(_remembered) > _MAX_REMEMBERED:
            _remembered.clear()
        _remembered[key] = Names(code)
    return _remembered[key]


def _uses(code: "CodeType") -> "Iterator[Use]":
    use: "Optional[Use]" = None
    high, data = 0, code.co_code
    for offset in range(0, len(data), 2):
        operation, argument = _OPERATIONS.get(data[offset]), high | data[offset + 1]
        high = argument << 8 if operation == "EXTENDED_ARG" else 0
        if operation in ("CACHE", "EXTENDED_ARG"):
            continue
        if operation in ("LOAD_ATTR", "LOAD_METHOD") and use:
            use.attributes.append(code.co_names[argument >> _ATTRIBUTE_SHIFT])
            continue
        use = None
        if operation in ("LOAD_GLOBAL", "LOAD_NAME"):
            use = Use(
                code, offset, code.co_names[argument >> _GLOBAL_SHIFT * (operation == "LOAD_GLOBAL")], "load"
            )
            yield use
        elif operation == "STORE_GLOBAL":
            yield Use(code, offset, code.co_names[argument], "store")
        elif operation == "IMPORT_NAME":
            yield Use(code, offset, code.co_names[argument >> _IMPORT_SHIFT], "import")
