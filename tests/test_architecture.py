"""Imports follow the picture in docs/architecture.md."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

SOURCE = Path(__file__).parents[1] / "sparktopic"
# What each stage is built on, besides what those are built on.
BUILT_ON = {
    "readers": [],
    "tables": ["readers"],
    "text": ["readers"],
    "mining": ["text"],
    "topics": ["mining"],
    "embeddings": ["topics"],
    "language": ["topics"],
    "search": ["language", "tables"],
    "reporting": ["embeddings"],
    "exporting": ["embeddings"],
    "cli": ["search", "reporting", "exporting"],
}


def before(stage):
    return {stage}.union(*map(before, BUILT_ON[stage]))


def imported(node):
    """The parts of the package that are imported. Only a notebook's display may look ahead."""
    if isinstance(node, ast.FunctionDef) and node.name == "_repr_html_":
        return
    if isinstance(node, ast.Import | ast.ImportFrom):
        prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
        for alias in node.names:
            package, *parts = (prefix + alias.name).split(".")
            yield from parts[:1] if package == "sparktopic" else ()
    for child in ast.iter_child_nodes(node):
        yield from imported(child)


def test_every_package_has_its_place():
    packages = {path.parent.name for path in SOURCE.glob("*/__init__.py")}
    assert packages == {*BUILT_ON, "filesystems"}


@pytest.mark.parametrize("stage", BUILT_ON)
def test_a_stage_imports_only_from_those_before_it(stage):
    for path in (SOURCE / stage).rglob("*.py"):
        stages = set(imported(ast.parse(path.read_text(encoding="utf-8")))) & BUILT_ON.keys()
        assert stages <= before(stage), path


def test_algorithms_and_fitted_models_import_no_spark():
    modules = """
        text.corpus mining.miner topics.training topics.sweeping topics.updating embeddings.training
        embeddings.spaces embeddings.valence.scorer language.training language.predictor
        search.building search.searcher
    """.split()  # noqa: SIM905
    code = "".join(f"import sparktopic.{name}\n" for name in modules)
    code += "import sys; print('pyspark' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
