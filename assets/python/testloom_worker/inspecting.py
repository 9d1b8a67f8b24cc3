"""Looks at the subject's objects, which may be proxies that raise at a touch."""

import importlib
import inspect
import sys
from typing import Any

# From 3.14 on, an annotation is evaluated when it is asked for, and may name what only a type checker sees.
AS_TEXT = importlib.import_module("annotationlib").Format.STRING if sys.version_info >= (3, 14) else None


def is_tame(value: Any) -> bool:
    try:
        if isinstance(value, type):
            hash(value)
        for name in ("__func__", "__wrapped__", "func"):
            getattr(value, name, None)
    except Exception:  # noqa: BLE001
        return False
    return True


def entries(home: Any) -> dict[str, Any]:
    """Those of a module or a class."""
    return {name: it for name, it in [*vars(home).items()] if type(name) is str and is_tame(it)}


def annotations(kind: type) -> dict[str, Any]:
    try:
        return dict(kind.__annotations__)
    except NameError:
        return dict(sys.modules["annotationlib"].get_annotations(kind, format=AS_TEXT))
    except Exception:  # noqa: BLE001
        return {}


def signature(callee: Any) -> inspect.Signature | None:
    options: dict[str, Any] = {"annotation_format": AS_TEXT} if AS_TEXT else {}
    try:
        return inspect.signature(callee, **options)
    except Exception:  # noqa: BLE001
        return None
