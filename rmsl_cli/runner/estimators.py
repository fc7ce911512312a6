"""From a cell's method and parameters to an estimator."""

import hashlib
import importlib.util
import sys
import traceback
from importlib import import_module
from pathlib import Path
from types import ModuleType

from rmsl_cli.errors import InputError
from rmsl_cli.methods.base import Annotator
from rmsl_cli.methods.fusion import FUSIONS
from rmsl_cli.runner.cell import Cell, Code


def python_name(key: str) -> str:
    """`lambda` is a keyword in Python, so estimators call it `lam`."""
    return "lam" if key == "lambda" else key


def load_user_module(file: Path) -> ModuleType:
    """Import a user's method file, once; it may import its neighbours."""
    name = f"rmsl_user_{hashlib.sha256(bytes(file) + file.read_bytes()).hexdigest()[:16]}"
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, file)
        assert spec is not None
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        if str(file.parent) not in sys.path:
            sys.path.append(str(file.parent))
        try:
            # From the source: cached bytecode can miss an edit made within the same second.
            exec(compile(file.read_bytes(), file, "exec"), vars(module))
        except Exception as error:
            del sys.modules[name]
            frames = traceback.extract_tb(error.__traceback__)
            lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(file)]
            raise InputError(
                f"{file}{''.join(lines[-1:])}: {type(error).__name__}: {error}"
            ) from error
    return sys.modules[name]


def estimator_class(code: Code) -> type[Annotator]:
    """The class that `code` names."""
    module = import_module(code.module) if code.file is None else load_user_module(code.file)
    return getattr(module, code.class_name)


def build_estimator(cell: Cell) -> Annotator:
    """The unfitted estimator of a cell, seeded, and fused if it takes a single view."""
    params = {python_name(key): value for key, value in cell.params}
    cls = estimator_class(cell.code)
    fusion = params.pop("fusion", "early") if cls.single_view else None
    estimator = cls(**params)
    if "random_state" in estimator.get_params(deep=False):
        estimator.set_params(random_state=cell.protocol.seed)
    return estimator if fusion is None else FUSIONS[fusion](estimator)
