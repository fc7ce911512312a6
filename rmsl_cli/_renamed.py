"""The modules that were released under another name, which still import under that name."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

# From the released name to today's, both below rmsl_cli.
RENAMED = {
    "config.composer": "_released.composer",
    "config.dataset": "config.dataset_config",
    "config.estimators": "config.signatures",
    "config.hydra_keys": "_released.composer",
    "config.method": "config.method_config",
    "config.saved": "config.saved_configs",
    "config.sources": "config.run_datasets",
    "data.arrays": "data.in_memory",
    "data.coco": "_released.table_files",
    "data.importers.arrays": "data.importers.array_files",
    "data.importers.labels": "data.importers.label_coding",
    "data.importers.numbers": "data.numbers",
    "data.importers.result": "data.importers.imported",
    "data.importers.sources": "data.importers.source_files",
    "data.importers.table": "data.importers.table_variables",
    "data.layout": "data.file_format",
    "data.table_file": "_released.table_files",
    "data.tag_cells": "_released.text_tables",
    "data.workbook": "_released.table_files",
    "evaluation.metrics": "evaluation.precision_recall",
    "evaluation.ranking": "evaluation.tag_ranking",
    "features.cache": "features.photo_cache",
    "features.extract": "features.extraction",
    "features.extras": "extras",
    "features.names": "features.name_vectors",
    "features.networks.graph": "features.networks.onnx_builder",
    "features.networks.weights": "features.networks.weight_files",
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
    "report.grid": "report.boxes",
    "report.layout": "report.drawing",
    "report.markup": "report.markdown",
    "report.page": "report.html_report",
    "runner.estimators": "runner.building",
    "runner.provenance": "runner.environment",
    "tagging.keywords": "_released.tagging_keywords",
    "tagging.learn": "_released.tagging_learn",
    "tagging.model": "_released.tagging_model",
    "tagging.result": "_released.tagging_result",
    "tagging.review": "_released.tagging_review",
    "tagging.saved": "_released.tagging_saved",
    "tagging.sheet": "_released.tagging_sheet",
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
