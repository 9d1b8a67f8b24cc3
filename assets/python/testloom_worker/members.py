"""The functions, classes and methods of the subject that a test can call."""

import ast
import enum
import keyword
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from inspect import Parameter
from types import FunctionType
from typing import Any

from . import trace
from .inspecting import entries, signature
from .layout import MAKERS, Unit, is_private
from .subject import Subject
from .templates import marked, reference

STARS = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


@dataclass(eq=False)
class Member:
    """Something to call."""

    # One of function, constructor, method, getter, setter and deleter.
    form: str
    name: str
    # What names it, unless it is called on an object.
    head: str
    # What is called, and the function that was written for it.
    callee: Any
    written: Any
    owner: type | None = None
    unit: Unit | None = None
    parameters: list[Parameter] = field(default_factory=list)
    returns: Any = Parameter.empty

    @property
    def has_receiver(self) -> bool:
        return not self.head

    @cached_property
    def nodes(self) -> list[ast.AST]:
        """Those of its body, without the functions inside it."""
        found: list[ast.AST] = [*self.unit.node.body] if self.unit and self.unit.node else []
        for node in found:
            if not isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef)):
                found.extend(ast.iter_child_nodes(node))
        return found

    @property
    def only_reads(self) -> bool:
        """As far as its own statements show."""

        def writes(node: ast.AST) -> bool:
            match node:
                case ast.Subscript(ast.Name(holder)) if holder == trace.PREFIX % "hits":
                    return False
                case ast.Attribute(ctx=ast.Store() | ast.Del()) | ast.Subscript(ctx=ast.Store() | ast.Del()):
                    return True
                case ast.Expr(ast.Call(ast.Attribute())):
                    return True
            return isinstance(node, ast.Attribute) and any(it in node.attr for it in ("pop", "setdefault", "read"))

        return bool(self.unit) and not any(map(writes, self.nodes))


def innermost(value: Any) -> Any:
    """The function inside descriptors and decorators."""
    for _ in range(10):
        inner = (getattr(value, it, None) for it in ("__func__", "__wrapped__", "func"))
        if (found := next(filter(callable, inner), None)) is None:
            break
        value = found
    return value


def named_keywords(member: Member) -> list[Parameter]:
    """What it looks for in its `**kwargs`, and what its parents take if it is a constructor."""
    rest = next((it.name for it in member.parameters if it.kind == Parameter.VAR_KEYWORD), None)
    if rest is None:
        return []
    names = []
    for node in member.nodes:
        match node:
            case ast.Subscript(ast.Name(holder), ast.Constant(str(key))) if holder == rest:
                names.append(key)
            case ast.Call(ast.Attribute(ast.Name(holder)), [ast.Constant(str(key)), *_]) if holder == rest:
                names.append(key)
            # `key in kwargs`, as it has been probed.
            case ast.Call(_, [_, _, ast.Constant(str(key)), ast.Name(holder), _]) if holder == rest:
                names.append(key)
    found = [Parameter(it, Parameter.KEYWORD_ONLY, default=None) for it in names if is_name(it)]
    for parent in member.owner.__mro__[1:-1] if member.owner and member.form == "constructor" else []:
        inherited = signature(vars(parent).get("__init__"))
        usable = [it for it in [*inherited.parameters.values()][1:] if it.kind not in STARS] if inherited else []
        found += [it.replace(kind=Parameter.KEYWORD_ONLY, default=default_or_none(it)) for it in usable]
    found = found or [Parameter("extra", Parameter.KEYWORD_ONLY, default=None)]
    return [
        it for name, it in {it.name: it for it in found}.items() if all(name != own.name for own in member.parameters)
    ]


def is_name(text: str) -> bool:
    return text.isidentifier() and not keyword.iskeyword(text)


def default_or_none(parameter: Parameter) -> Any:
    return None if parameter.default is Parameter.empty else parameter.default


class Members:
    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self.units = {it.name: it for it in subject.layout.units[1:]}
        self.lines = {it.first: it for it in subject.layout.units[1:]}
        self.classes: list[type] = []
        homes: list[Any] = [subject.module]
        for home in homes:
            for value in entries(home).values():
                is_own = isinstance(value, type) and value.__module__ == subject.name
                if is_own and reference(value) and value not in self.classes:
                    self.classes.append(value)
                    homes.append(value)

    def member(self, form: str, name: str, head: str, callee: Any, owner: type | None, path: str) -> Member:
        written = innermost(callee)
        if form == "constructor":
            makers = (innermost(getattr(callee, it, None)) for it in MAKERS)
            written = next((it for it in makers if self.unit_of(it)), callee.__init__)
        unit = self.unit_of(written) or self.units.get(path)
        member = Member(form, name, head, callee, written, owner, unit)
        own = signature(callee) if form != "constructor" or not issubclass(callee, enum.Enum) else None
        star = Parameter("args", Parameter.VAR_POSITIONAL)
        parameters = [*own.parameters.values()] if own else [star]
        member.parameters = (
            parameters[1:] if not head and parameters and parameters[0].kind not in STARS else parameters
        )
        member.parameters = [
            it for it in member.parameters + named_keywords(member) if it.kind != Parameter.VAR_KEYWORD
        ]
        member.returns = owner if form == "constructor" else own.return_annotation if own else Parameter.empty
        return member

    def unit_of(self, function: Any) -> Unit | None:
        code = function.__code__ if type(function) is FunctionType else None
        unit = self.lines.get(code.co_firstlineno) if code and code.co_filename == self.subject.file else None
        return unit if unit and code and unit.simple_name == code.co_name else None

    def is_offered(self, member: Member) -> bool:
        """A private one is called only if nothing in the module calls it."""
        return not is_private(member.name) or bool(member.unit and not self.subject.layout.is_reached(member.unit))

    def of_subject(self) -> list[Member]:
        found = []
        for name, value in entries(self.subject.module).items():
            is_function = callable(value) and not isinstance(value, type) and is_name(name)
            if is_function and (name in self.units or self.unit_of(innermost(value))):
                found.append(self.member("function", name, marked(self.subject.name, name), value, None, name))
        return [*filter(self.is_offered, found), *(it for owner in self.classes for it in self.of_class(owner))]

    def constructor(self, owner: type) -> Member | None:
        head = reference(owner)
        if not head or getattr(owner, "_is_protocol", False):
            return None
        if issubclass(owner, enum.Enum) and "_missing_" not in vars(owner):
            return None
        return self.member("constructor", owner.__name__, head, owner, owner, f"{owner.__qualname__}.__init__")

    def of_class(self, owner: type) -> Iterator[Member]:
        """What it inherits from another class of the subject is called through that one."""
        if constructor := self.constructor(owner):
            yield constructor
        homes = [
            it for it in owner.__mro__ if it is owner or it not in self.classes and self.subject.owns(it.__module__)
        ]
        own = {name: value for home in reversed(homes) for name, value in entries(home).items() if is_name(name)}
        for name, value in own.items():
            path, head = f"{owner.__qualname__}.{name}", f"{reference(owner)}.{name}"
            found = []
            if name in (*MAKERS, "__del__", "__init_subclass__") or name.startswith(f"_{owner.__name__}__"):
                continue
            if isinstance(value, property):
                parts = {"getter": value.fget, "setter": value.fset, "deleter": value.fdel}
                found = [self.member(form, name, "", it, owner, "") for form, it in parts.items() if it]
            elif isinstance(value, (classmethod, staticmethod)):
                found = [self.member("function", name, head, getattr(owner, name), owner, path)]
            elif callable(value) and not isinstance(value, type):
                found = [self.member("method", name, "", value, owner, path)]
            elif not isinstance(value, type) and hasattr(type(value), "__get__") and path in self.units:
                form = "method" if type(value).__name__.endswith("method") else "getter"
                found = [self.member(form, name, "", innermost(value), owner, path)]
            is_written = type(innermost(value)) is FunctionType and not name.startswith("_")
            yield from (it for it in found if self.is_offered(it) and (it.unit or is_written or it.form == "getter"))
