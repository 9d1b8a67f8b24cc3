"""Gives each side of each condition a goal, and routes the condition through `trace`."""

import ast
import copy
from typing import Any

from . import trace
from .layout import Goal, Layout

# A probed condition, and the goals at which it is true and at which it is false.
Sides = tuple[ast.expr, list[int], list[int]]


def hook(name: str, place: ast.AST, *arguments: ast.expr | int | str) -> ast.expr:
    given = [it if isinstance(it, ast.expr) else ast.Constant(it) for it in arguments]
    return ast.copy_location(ast.Call(ast.Name(trace.PREFIX % name, ast.Load()), given, []), place)


def is_text_test(node: ast.expr) -> bool:
    if not isinstance(node, ast.Call) or node.keywords or any(isinstance(it, ast.Starred) for it in node.args):
        return False
    return isinstance(node.func, ast.Attribute) and node.func.attr in trace.TEXT_TESTS


def is_constant(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) or (isinstance(node, ast.Name) and node.id.isupper())


class Conditions(ast.NodeTransformer):
    """As a transformer, it probes the conditions inside an expression whose value is kept."""

    def __init__(self, layout: Layout, unit: int, here: list[int]) -> None:
        self.layout, self.unit, self.here = layout, unit, here

    def sides(self, node: ast.expr, is_tested: bool = True) -> Sides:
        """Unless it `is_tested`, its value is used, and may have no truth at all."""
        match node:
            case ast.BoolOp(op, values):
                start, is_and, early = self.here, isinstance(op, ast.And), []
                for at, value in enumerate(values):
                    if not is_tested and at + 1 == len(values) and not isinstance(value, ast.Compare):
                        values[at] = self.visit(value)
                        continue
                    values[at], true, false = self.sides(value, is_tested)
                    self.here = true if is_and else false
                    early += false if is_and else true
                late, self.here = self.here, start
                return (node, late, early) if is_and else (node, early, late)
            case ast.UnaryOp(ast.Not(), operand):
                node.operand, true, false = self.sides(operand)
                return node, false, true
            case ast.Compare(left, ops, [*middle, last]) if middle:
                if all(isinstance(it, (ast.Name, ast.Constant)) for it in middle):
                    pairs = zip([left, *map(copy.copy, middle)], ops, [*middle, last], strict=True)
                    links: list[ast.expr] = [ast.copy_location(ast.Compare(a, [op], [b]), node) for a, op, b in pairs]
                    return self.sides(ast.copy_location(ast.BoolOp(ast.And(), links), node), is_tested)
        if isinstance(node, ast.Compare) or is_text_test(node):
            self.generic_visit(node)
        else:
            node = self.visit(node)
        goal = len(self.layout.goals)
        self.layout.goals += [Goal(self.unit, node.lineno, node.lineno, [*self.here]) for _ in range(2)]
        if is_tested:
            self.layout.tested.add(goal)
        match node:
            case ast.Compare(left, [how], [right]) if type(how).__name__ in trace.OPERATORS:
                probe = hook("compared", node, goal, type(how).__name__, left, right, is_constant(left))
            case ast.Call(function, arguments) if is_text_test(node):
                probe = hook("text_test", node, goal, function, *arguments)
            case _:
                probe = hook("truth", node, goal, node)
        return probe, [goal], [goal + 1]

    def under(self, goals: list[int], node: ast.expr) -> ast.expr:
        probed: ast.expr = Conditions(self.layout, self.unit, goals).visit(node)
        return probed

    def visit(self, node: ast.AST) -> Any:
        match node:
            case ast.BoolOp() | ast.Compare():
                return self.sides(node, is_tested=False)[0]
            case ast.Call() if is_text_test(node):
                return self.sides(node, is_tested=False)[0]
            case ast.IfExp():
                node.test, true, false = self.sides(node.test)
                node.body, node.orelse = self.under(true, node.body), self.under(false, node.orelse)
                return node
            case ast.comprehension():
                node.iter = self.visit(node.iter)
                node.ifs = [self.sides(it)[0] for it in node.ifs]
                return node
            case ast.Name(name) | ast.Attribute(attr=name):
                self.layout.units[self.unit].uses.setdefault(name, set()).update(self.here)
        return self.generic_visit(node)
