"""Packages import only from lower layers, lazily or not, so there is no cycle between them."""

import ast

import pytest

from tests.support.paths import ROOT

# The packages that each one may import.
ALLOWED_IMPORTS = {
    "utils": set(),
    "runtime": {"utils"},
    "course": {"utils", "runtime"},
    "grading": {"utils", "runtime", "course"},
    "vision": {"utils", "runtime"},
    "notebook": {"utils", "runtime", "course", "grading", "vision"},
    "teaching": {"utils", "runtime", "course", "grading", "vision", "notebook"},
    "cli": {"utils", "runtime", "course", "grading", "vision", "notebook", "teaching"},
}
# From the lowest layer to the highest.
SUBPACKAGES = {
    "vision": [
        "images",
        "descriptors",
        "datasets",
        "evaluation",
        "stages",
        "pipeline",
        "report",
        "studies",
    ],
    "notebook": ["display", "dispatch", "lessons", "draw", "explore", "page"],
}


def list_imports(directory):
    """Return the dotted names that the modules under `directory` import absolutely."""
    paths = list((ROOT / directory).rglob("*.py"))
    assert paths
    names = set()
    for path in paths:
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                names.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                names.update(f"{node.module}.{alias.name}" for alias in node.names)
    return names


def list_imported_children(directory, package):
    """Return the direct children of `package` that the modules under `directory` import."""
    prefix = f"{package}."
    names = [name for name in list_imports(directory) if name.startswith(prefix)]
    return {name.removeprefix(prefix).partition(".")[0] for name in names}


def test_every_package_has_a_layer():
    packages = {path.parent.name for path in ROOT.glob("scenewords/*/__init__.py")}
    assert packages == ALLOWED_IMPORTS.keys()


@pytest.mark.parametrize("package", ALLOWED_IMPORTS)
def test_package_imports_only_lower_layers(package):
    imported = list_imported_children(f"scenewords/{package}", "scenewords")
    assert imported - {package} <= ALLOWED_IMPORTS[package]


@pytest.mark.parametrize("package", SUBPACKAGES)
def test_subpackages_import_only_lower_layers(package):
    layers = SUBPACKAGES[package]
    for index, layer in enumerate(layers):
        imported = list_imported_children(f"scenewords/{package}/{layer}", f"scenewords.{package}")
        assert imported <= set(layers[: index + 1]), layer


@pytest.mark.parametrize(
    ("directory", "forbidden"),
    [
        ("scenewords", {"authoring", "solutions", "starter", "tests"}),
        ("scenewords/runtime/worker", {"scenewords"}),
        ("solutions", {"scenewords", "authoring"}),
    ],
)
def test_directory_does_not_import(directory, forbidden):
    assert not {name.partition(".")[0] for name in list_imports(directory)} & forbidden
