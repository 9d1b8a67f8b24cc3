"""Rewrites the subject so that it notes each goal that it reaches, and counts its steps.

Every statement has a goal, since the one before it may raise. Lines and branches are counted as coverage.py counts them
with its default settings.
"""

import ast
import re

from . import trace
from .conditions import Conditions, hook
from .layout import Function, Goal, Layout, Unit

NO_COVER = re.compile(r"#\s*pragma[:\s]?\s*no\s*cover", re.IGNORECASE)
NO_BRANCH = re.compile(r"#\s*pragma[:\s]?\s*no\s*branch", re.IGNORECASE)
Fork = ast.If | ast.While | ast.For | ast.AsyncFor
JUMPS = (ast.Return, ast.Raise, ast.Break, ast.Continue)


def probed(tree: ast.Module, source: str, layout: Layout) -> ast.Module:
    layout.units.append(Unit("<module>", 1, source.count("\n") + 1))
    prober = Prober(layout, source.split("\n"), 0, "", counts=True)
    tree.body = prober.suite(tree.body, [], has_doc=True)[0]
    for goal in layout.goals:
        # What the import leaves out, no test reaches.
        goal.parents = goal.parents if goal.unit else []
    layout.link()
    return ast.fix_missing_locations(tree)


def is_bare(statement: ast.stmt, kind: type) -> bool:
    return isinstance(statement, ast.Expr) and type(getattr(statement.value, "value", None)) is kind


def first_line(statement: ast.stmt) -> int:
    return min(it.lineno for it in [statement, *getattr(statement, "decorator_list", [])])


def is_irrefutable(pattern: ast.pattern | None) -> bool:
    if isinstance(pattern, ast.MatchOr):
        return any(map(is_irrefutable, pattern.patterns))
    return pattern is None or (isinstance(pattern, ast.MatchAs) and is_irrefutable(pattern.pattern))


def fixed(test: ast.expr) -> bool | None:
    """Its truth, if the compiler knows it."""
    match test:
        case ast.Constant(value):
            return bool(value)
        case ast.Name("__debug__"):
            return True
        case ast.UnaryOp(ast.Not(), operand) if fixed(operand) is not None:
            return not fixed(operand)
    return None


class Prober:
    def __init__(self, layout: Layout, text: list[str], unit: int, prefix: str, counts: bool) -> None:
        self.layout, self.text, self.unit, self.prefix, self.counts = layout, text, unit, prefix, counts
        self.breaks: list[int] = []

    def goal(self, line: int, parents: list[int]) -> int:
        self.layout.goals.append(Goal(self.unit, line, line, [*parents]))
        return len(self.layout.goals) - 1

    def is_excluded(self, statement: ast.stmt | ast.ExceptHandler) -> bool:
        body = getattr(statement, "body", None)
        if isinstance(statement, ast.If) and ast.unparse(statement.test) in ("TYPE_CHECKING", "typing.TYPE_CHECKING"):
            return True
        last = (body or [statement])[0]
        if is_bare(last, type(...)) and (not body or last.lineno == statement.lineno):
            return True
        end = max(statement.lineno, first_line(body[0]) - 1) if body else statement.end_lineno or 0
        start = first_line(statement) if isinstance(statement, ast.stmt) else statement.lineno
        return any(map(NO_COVER.search, self.text[start - 1 : end]))

    def note(self, goal: int, place: ast.AST) -> ast.stmt:
        target = ast.Subscript(ast.Name(trace.PREFIX % "hits", ast.Load()), ast.Constant(goal), ast.Store())
        return ast.copy_location(ast.Assign([target], ast.Constant(trace.HIT)), place)

    def suite(
        self, body: list[ast.stmt], here: list[int], *, is_fresh: bool = False, has_doc: bool = False
    ) -> tuple[list[ast.stmt], list[int]]:
        """With the goals from which it ends. If it `is_fresh`, its first statement shares the one goal in `here`."""
        out: list[ast.stmt] = []
        for at, statement in enumerate(body):
            is_future = isinstance(statement, ast.ImportFrom) and statement.module == "__future__"
            is_declaration = isinstance(statement, (ast.Global, ast.Nonlocal)) or (
                isinstance(statement, ast.AnnAssign) and not statement.value and self.prefix.endswith("<locals>.")
            )
            if is_future:
                self.layout.lines[statement.lineno] = 0
            if is_future or is_declaration or (has_doc and at == 0 and is_bare(statement, str)):
                out.append(statement)
                continue
            if not is_fresh:
                here = [self.goal(statement.lineno, here)]
                out.append(self.note(here[0], statement))
            counts, self.counts, is_fresh = self.counts, self.counts and not self.is_excluded(statement), False
            for part in [statement, *getattr(statement, "decorator_list", [])] if self.counts else []:
                self.layout.lines.setdefault(part.lineno, here[0])
            following = body[at + 1] if at + 1 < len(body) else None
            here, self.counts = self.statement(statement, here, following), counts
            out.append(statement)
        return out, here

    def side(
        self, head: ast.AST, body: list[ast.stmt], goals: list[int], leads: int, counted: bool, is_noted: bool = False
    ) -> tuple[list[ast.stmt], list[int]]:
        """One side of a branch. If `is_noted`, its goals are those of a condition, and one alone needs no other."""
        line, shares = getattr(head, "lineno", 0), is_noted and len(goals) == 1
        number = goals[0] if shares else self.goal(line, goals)
        goal = self.layout.goals[number]
        goal.line, goal.leads, goal.counted = line, body[0].lineno if body else leads, counted
        # What nothing leads to has been left out by the compiler.
        counts, self.counts = self.counts, self.counts and bool(goals)
        (out, ends), self.counts = self.suite(body, [number], is_fresh=True), counts
        return ([] if shares else [self.note(number, head)]) + out, ends

    def is_branch(self, node: Fork, following: ast.stmt | None) -> bool:
        is_one_line = node.body[0].lineno == node.lineno and not node.orelse
        has_two_ways = not is_one_line or isinstance(node.body[-1], JUMPS)
        ways = (node.body[0], node.orelse[0] if node.orelse else following)
        is_exempt = NO_BRANCH.search(self.text[node.lineno - 1])
        return self.counts and has_two_ways and not is_exempt and not any(self.is_excluded(it) for it in ways if it)

    def statement(self, node: ast.stmt, here: list[int], following: ast.stmt | None) -> list[int]:
        conditions = Conditions(self.layout, self.unit, here)
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self.function(node, here)
            case ast.ClassDef():
                inner = Prober(self.layout, self.text, self.unit, f"{self.prefix}{node.name}.", self.counts)
                node.body = inner.suite(node.body, here, has_doc=True)[0]
            case ast.If(test) if ast.unparse(test) in ("TYPE_CHECKING", "typing.TYPE_CHECKING"):
                self.layout.for_types += node.body
                node.orelse = self.suite(node.orelse, here)[0]
            case ast.If() | ast.While() | ast.For() | ast.AsyncFor():
                return self.fork(node, conditions, following)
            case ast.With() | ast.AsyncWith():
                node.items = [*map(conditions.visit, node.items)]
                node.body, ends = self.suite(node.body, here)
                return ends or here
            case ast.Match():
                return self.match(node, conditions)
            case ast.Assert():
                node.test, here, _ = conditions.sides(node.test)
            case ast.AnnAssign():
                node.value = node.value and conditions.visit(node.value)
            case _ if hasattr(node, "handlers"):
                return self.attempt(node, here)  # type: ignore[arg-type]
            case _ if type(node).__name__ != "TypeAlias":
                conditions.visit(node)
        self.breaks += here if isinstance(node, ast.Break) else []
        return [] if isinstance(node, JUMPS) else here

    def function(self, node: Function, here: list[int]) -> None:
        if all(is_bare(it, type(...)) or is_bare(it, str) for it in node.body):
            return
        number, name = len(self.layout.units), self.prefix + node.name
        inner = Prober(self.layout, self.text, number, f"{name}.<locals>.", self.counts)
        entry = inner.goal(node.lineno, here if self.unit else [])
        self.layout.goals[entry].root = True
        unit = Unit(name.replace("<locals>.", ""), first_line(node), node.end_lineno or 0, entry, node=node)
        self.layout.units.append(unit)
        self.layout.units[self.unit].calls.update([number] if self.unit else [])
        for decorator in node.decorator_list:
            unit.uses.update({it.id: {entry} for it in ast.walk(decorator) if isinstance(it, ast.Name)})
        node.body = inner.suite(node.body, [entry], is_fresh=True, has_doc=True)[0]
        start = int(is_bare(node.body[0], str))
        node.body[start:start] = [self.note(entry, node), ast.copy_location(ast.Expr(hook("step", node)), node)]

    def fork(self, node: Fork, conditions: Conditions, following: ast.stmt | None) -> list[int]:
        counted, true, false, is_noted = self.is_branch(node, following), conditions.here, conditions.here, False
        after = (following or node).lineno
        if isinstance(node, (ast.For, ast.AsyncFor)):
            node.iter = conditions.visit(node.iter)
        elif (truth := fixed(node.test)) is not None:
            counted, true, false = (False, true, []) if truth else (False, [], false)
        else:
            (node.test, true, false), is_noted = conditions.sides(node.test), True
        outer, self.breaks = self.breaks, self.breaks if isinstance(node, ast.If) else []
        node.body, ends = self.side(node, node.body, true, after, counted, is_noted)
        if not isinstance(node, ast.If):
            node.body.insert(0, ast.copy_location(ast.Expr(hook("step", node)), node))
            ends, self.breaks = self.breaks, outer
        if false or node.orelse:
            node.orelse, others = self.side(node, node.orelse, false, after, counted, is_noted)
            return ends + others
        return ends

    def attempt(self, node: ast.Try, here: list[int]) -> list[int]:
        node.body, ends = self.suite(node.body, here)
        node.orelse, ends = self.suite(node.orelse, ends)
        for handler in node.handlers:
            counts, self.counts = self.counts, self.counts and not self.is_excluded(handler)
            if self.counts:
                self.layout.lines[handler.lineno] = len(self.layout.goals)
            handler.body, handled = self.side(handler, handler.body, here, 0, counted=False)
            ends, self.counts = ends + handled, counts
        node.finalbody, last = self.suite(node.finalbody, ends + here)
        return last if node.finalbody else ends

    def match(self, node: ast.Match, conditions: Conditions) -> list[int]:
        """Before each case stands one that notes the failure of the last, and never matches."""
        node.subject, here, ends, cases = conditions.visit(node.subject), conditions.here, [], []
        for case in node.cases:
            line, is_last = case.pattern.lineno, is_irrefutable(case.pattern) and not case.guard
            counted = self.counts and not is_last
            self.layout.lines.update({line: here[0]} if self.counts else {})
            if case.guard:
                case.guard = Conditions(self.layout, self.unit, here).sides(case.guard)[0]
            case.body, taken = self.side(case.pattern, case.body, here, 0, counted)
            ends += taken
            cases.append(case)
            here = [] if is_last else [self.goal(line, here)]
            for failure in here:
                self.layout.goals[failure].counted = counted
                cases.append(ast.match_case(ast.MatchAs(), hook("passed", case.pattern, failure), [ast.Pass()]))
        node.cases = cases
        return ends + here
