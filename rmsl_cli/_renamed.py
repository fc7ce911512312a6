"""The modules that were released under another name, which still import under that name."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

# From the released name to today's, both below rmsl_cli.
RENAMED = {
    "methods.auto.kernel": "methods.auto.view_kernels",
    "methods.auto.regression": "methods.auto.masked_ridge",
    "methods.cache": "numerics.cache",
    "methods.graph": "numerics.graph",
    "methods.kernels": "numerics.kernels",
    "methods.loop.space": "methods.loop.photo_space",
    "methods.memory": "numerics.memory",
    "methods.metric.axes": "methods.metric.principal_axes",
    "methods.neighbours": "numerics.neighbours",
    "methods.rmsl.kernel": "methods.rmsl.kernel_estimator",
    "methods.rmsl.space": "methods.rmsl.classifier_space",
    "methods.rmsl.start": "methods.rmsl.warm_start",
    "methods.scaling": "numerics.scaling",
    "methods.view": "numerics.view",
    "methods.vote": "numerics.vote",
    "methods.weights": "methods.linear_weights",
    "numerics.names": "numerics.name_scores",
    "numerics.ranking": "numerics.top_k",
}
_MODULES = {f"rmsl_cli.{old}": f"rmsl_cli.{new}" for old, new in RENAMED.items()}


class RenamedModules(MetaPathFinder, Loader):
    """An importer that answers a released name with the very module that replaced it."""

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        return ModuleSpec(fullname, self) if fullname in _MODULES else None

    def exec_module(self, module: ModuleType) -> None:
        # Python hands the caller whatever it finds in sys.modules afterwards.
        sys.modules[module.__name__] = import_module(_MODULES[module.__name__])
