"""No module of the command line imports itself through others, late imports included."""

from graphlib import CycleError, TopologicalSorter

import pytest

from tests.contract.test_imports import ROOT, imported_names

PACKAGE = "vision_scorer.cli"


def import_order(sources):
    """The modules, each after those that it imports. Raises CycleError if there is no such order."""
    graph = {
        module: {
            name.split(".")[2] for name in imported_names(source, PACKAGE) if name.startswith(f"{PACKAGE}.")
        }
        for module, source in sources.items()
    }
    return list(TopologicalSorter(graph).static_order())


def test_the_modules_import_one_way():
    order = import_order({path.stem: path.read_bytes() for path in (ROOT / "vision_scorer/cli").glob("*.py")})
    assert order.index("play_options") < order.index("video") < order.index("play_commands")


def test_a_cycle_through_a_late_import_is_caught():
    with pytest.raises(CycleError):
        import_order({"a": "def late():\n    from .b import x", "b": f"from {PACKAGE} import a"})
