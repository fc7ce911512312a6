"""The package's layout: imports point down, and each class name has one meaning."""

import ast
import re
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGE = "rmsl_cli"

# Each may import those after it.
LAYERS = [
    "__init__",
    "api",
    "metrics",
    "cli",
    "experiment",
    "config",
    "runner",
    "tagging",
    "report",
    "features",
    "importing",
    "evaluation",
    "methods",
    "data",
    "numerics",
    "utils",
    "rules",
    "errors",
]
MAY_KNOW_HYDRA = ("rmsl_cli.config.", "rmsl_cli.cli.run.")
DOTTED_PATH = re.compile(rf"{PACKAGE}(\.\w+)+(:[\w.]+)?")


def module_of(file):
    return ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


FILES = {module_of(file): file for file in sorted((ROOT / PACKAGE).rglob("*.py"))}


def layer_of(module):
    return [*module.split("."), "__init__"][1]


def with_parents(path):
    """The path a.b.c gives a, a.b and a.b.c."""
    parts = path.split(".")
    return [".".join(parts[:end]) for end in range(1, len(parts) + 1)]


def our_modules(paths):
    """The module of ours that each path leads into. A library's path leads into none."""
    along_paths = ([part for part in with_parents(path) if part in FILES] for path in paths)
    return {modules[-1] for modules in along_paths if modules}


def imported_paths(module, nodes):
    """What any import statement names, also inside a function or under TYPE_CHECKING."""
    is_package = FILES[module].stem == "__init__"
    package = module if is_package else module.rpartition(".")[0]
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{source}.{alias.name}" for alias in node.names)


def quoted_paths(nodes):
    """The strings that name our code, such as a registry's "module:function"."""
    for node in nodes:
        if isinstance(node, ast.Constant) and DOTTED_PATH.fullmatch(str(node.value)):
            yield node.value.replace(":", ".")


@pytest.fixture(scope="module")
def nodes():
    """The imports, constants and classes of each module, however deep they lie."""
    kinds = (ast.Import, ast.ImportFrom, ast.Constant, ast.ClassDef)
    return {
        module: [node for node in ast.walk(ast.parse(file.read_bytes())) if isinstance(node, kinds)]
        for module, file in FILES.items()
    }


@pytest.fixture(scope="module")
def imports(nodes):
    return {module: set(imported_paths(module, nodes[module])) for module in FILES}


def test_nothing_is_loose_at_the_top():
    assert {layer_of(module) for module in FILES} == set(LAYERS)
    loose = {file.stem for file in (ROOT / PACKAGE).glob("*.py")}
    assert loose == {"__init__", "api", "errors", "metrics", "rules"}


def test_imports_and_registries_point_down(nodes, imports):
    upward = [
        f"{module} uses {used}"
        for module in FILES
        for used in our_modules([*imports[module], *quoted_paths(nodes[module])])
        if LAYERS.index(layer_of(used)) < LAYERS.index(layer_of(module))
    ]
    assert not upward, "\n".join(upward)


def test_no_modules_import_each_other_in_a_circle(imports):
    """A registry's strings do not count: they let its entries import the registry."""
    loads = {}
    for module in FILES:
        named = our_modules(imports[module])
        # An import also runs the packages on its way, unless the importer lies in them.
        on_the_way = {parent for used in named for parent in with_parents(used)}
        loads[module] = (named | (on_the_way - set(with_parents(module)))) - {module}
    try:
        TopologicalSorter(loads).prepare()
    except CycleError as error:
        pytest.fail(" imports ".join(reversed(error.args[1])))


def test_only_the_configs_and_their_command_know_hydra(imports):
    for module, paths in imports.items():
        for path in paths:
            if path.partition(".")[0] in ("hydra", "omegaconf"):
                assert f"{module}.".startswith(MAY_KNOW_HYDRA), f"{module} imports {path}"
                assert "._" not in path, f"{module} imports {path}, which is private"


def test_no_two_classes_share_a_name(nodes):
    homes = defaultdict(list)
    for module in FILES:
        for node in nodes[module]:
            if isinstance(node, ast.ClassDef):
                homes[node.name].append(module)
    assert not {name: modules for name, modules in homes.items() if len(modules) > 1}
