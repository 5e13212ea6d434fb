"""Recognises `if __name__ == "__main__":` in a syntax tree, for the host and the supervisor alike."""

import ast

MAIN_GUARD = "__name__ == '__main__'"
_SPELLINGS = (MAIN_GUARD, "'__main__' == __name__", "__name__ in ('__main__',)", "__name__ in ['__main__']")
_DUMPS = frozenset(ast.dump(ast.parse(text, mode="eval").body) for text in _SPELLINGS)


def is_main_test(expression: ast.AST) -> bool:
    """Returns whether an expression is true in the script that was run, and in no import of it."""
    return isinstance(expression, ast.Compare) and ast.dump(expression) in _DUMPS


def is_main_guard(statement: ast.AST) -> bool:
    return isinstance(statement, ast.If) and is_main_test(statement.test)
