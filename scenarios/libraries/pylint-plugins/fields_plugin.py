"""Tells Pylint of the field that Order gets at run time."""

import astroid
from astroid import nodes


def add_total(node):
    node.locals["total"] = [nodes.Const(0, parent=node)]


def register(linter):
    astroid.MANAGER.register_transform(nodes.ClassDef, add_total, lambda node: node.name == "Order")
