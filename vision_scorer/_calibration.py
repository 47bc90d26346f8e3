"""Keep the library working in a program that has its own module called `calibration`.

Our `calibration` package is a top-level one, so a `calibration.py` beside the user's script hides it. In
that case only, the package is loaded under this module's name, and `from calibration.x import y` in the
modules of `vision_scorer` is sent there. `sys.modules["calibration"]` is left to the user's module.
"""

import builtins
import os
import sys
from collections.abc import Mapping, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec
from types import ModuleType

_PACKAGE = "calibration"
# The folder is beside `vision_scorer` in a wheel and in a checkout. A `__path__` makes this a package.
__path__ = [os.path.join(os.path.dirname(os.path.dirname(__file__)), _PACKAGE)]


def redirect_if_hidden() -> None:
    """Start redirecting if `import calibration` would not give our package. Imports nobody's module."""
    if _RedirectingFinder not in sys.meta_path and not _name_is_ours():
        sys.meta_path.insert(0, _RedirectingFinder)


def module_name(name: str) -> str:
    """The name to import one of our modules by, such as `calibration.hints`, in this process."""
    is_redirected = name.partition(".")[0] == _PACKAGE and _RedirectingFinder in sys.meta_path
    return __name__ + name.removeprefix(_PACKAGE) if is_redirected else name


def _name_is_ours() -> bool:
    try:
        spec = find_spec(_PACKAGE)
    except ValueError:  # a module made at run time has the name
        return False
    folders = (spec and spec.submodule_search_locations) or ()
    return [os.path.realpath(folder) for folder in folders] == [os.path.realpath(__path__[0])]


def _import(
    name: str,
    globals: Mapping[str, object] | None = None,
    locals: Mapping[str, object] | None = None,
    fromlist: Sequence[str] = (),
    level: int = 0,
) -> ModuleType:
    """`__import__` for our modules. They use only the `from` form for `calibration`, and a test checks it."""
    return builtins.__import__(
        module_name(name) if fromlist and not level else name, globals, locals, fromlist, level
    )


class _RedirectingLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = {**vars(builtins), "__import__": _import}
        super().exec_module(module)


class _RedirectingFinder:
    """Gives the modules of `vision_scorer` the redirecting loader, and ignores every other import."""

    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name.startswith(f"{__package__}.") else None
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _RedirectingLoader(name, spec.loader.path)
        return spec
