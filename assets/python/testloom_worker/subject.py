"""The module under test, and importing it with probes."""

import ast
import importlib
import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import decode_source, spec_from_file_location
from types import CodeType, ModuleType

from . import trace
from .layout import Layout
from .probing import probed


class Probed(SourceFileLoader):
    layout: Layout

    def get_code(self, fullname: str) -> CodeType:
        source = decode_source(self.get_data(self.path))
        # Errors are reported of the source as it was written.
        compile(source, self.path, "exec", dont_inherit=True)
        tree = probed(ast.parse(source, self.path), source, self.layout)
        trace.install(len(self.layout.goals), self.layout.tested)
        code: CodeType = compile(tree, self.path, "exec", dont_inherit=True)
        return code


class Subject:
    module: ModuleType

    def __init__(self, name: str, root: str, file: str) -> None:
        self.name, self.root, self.file, self.layout = name, root, file, Layout()
        self.package, self.is_probed = name.partition(".")[0], False

    def owns(self, module: object) -> bool:
        """Whether this names a module of the subject's own package."""
        return isinstance(module, str) and module.partition(".")[0] == self.package

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        """The package is found by its file, since the sandbox may not show the folder around it."""
        if name == self.name:
            loader = Probed(name, self.file)
            loader.layout, is_first, self.is_probed = self.layout, self.is_probed, False
            return spec_from_file_location(name, self.file, loader=loader if is_first else None)
        head = os.path.join(self.root, name, "__init__.py")
        return spec_from_file_location(name, head) if name == self.package and os.path.isfile(head) else None

    def load(self, paths: list[str], is_probed: bool) -> None:
        for name in [it for it in sys.modules if self.owns(it)]:
            del sys.modules[name]
        self.is_probed = is_probed
        sys.path[:1] = [self.root, *paths]
        sys.meta_path.insert(0, self)
        self.module = importlib.import_module(self.name)
