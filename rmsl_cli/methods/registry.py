"""The built-in methods by name. A method's module is imported only when it is used."""

from importlib import import_module

from rmsl_cli.errors import unknown_name
from rmsl_cli.methods.base import Annotator

METHODS = {
    "rmsl": "rmsl.estimator:RMSL",
    "rmsl_s": "rmsl.estimator:SingleViewRMSL",
    "rmsl_kernel": "rmsl.kernel_estimator:KernelRMSL",
    "rmsl_auto": "auto.estimator:AutoRMSL",
    "sfss": "sfss:SFSS",
    "fme": "fme:FME",
    "cca_ls": "cca:CCALS",
    "cca_svm": "cca:CCASVM",
    "mvssdr_ls": "mvssdr:MVSSDRLS",
    "taylorboost": "taylorboost:TaylorBoost",
    "ridge": "ridge:Ridge",
    "kernel_ridge": "ridge:KernelRidge",
    "label_spreading": "label_spreading:LabelSpreading",
    "rkml": "rkml.estimator:RKML",
    "rlml": "rkml.estimator:RKML",
    "rkmlh": "rkml.estimator:RKML",
    "euclid": "metric.euclid:Euclid",
    "rca": "metric.rca:RCA",
    "dca": "metric.dca:DCA",
    "lmnn": "metric.lmnn:LMNN",
    "lfda": "metric.lfda:LFDA",
    "itml": "metric.itml:ITML",
    "prca": "metric.prca:PRCA",
    "ldml": "metric.ldml:LDML",
    "kpca": "metric.kernelized:KPCA",
    "gda": "metric.kernelized:GDA",
    "kdca": "metric.kernelized:KDCA",
    "klfda": "metric.kernelized:KLFDA",
    "kitml": "metric.kernelized:KITML",
    "mlkr": "metric.mlkr:MLKR",
    "dboost": "metric.mixture_boost:DistBoost",
    "boostm": "metric.boostmetric:BoostMetric",
    "kboost": "metric.mixture_boost:KernelBoost",
    "pop": "annotators.pop:Pop",
    "trel": "annotators.trel:TagRelevance",
    "tagprop_r": "annotators.tagprop:TagProp",
    "tagprop_d": "annotators.tagprop:TagProp",
    "tagprop_sigma": "annotators.tagprop:TagProp",
    "svml": "annotators.svm:LinearSVM",
    "svmk": "annotators.svm:KernelSVM",
    "2pknn": "annotators.two_pass_knn:TwoPassKNN",
    "balanced_ridge": "annotators.balanced_ridge:BalancedRidge",
    "zero_shot": "names.baselines:ZeroShot",
    "lp_plus_plus": "names.baselines:LPPlusPlus",
    "loop": "loop.simulation:SimulatedLoop",
    "uncertainty_sampling": "loop.simulation:UncertaintySampling",
}


def method_class(name: str) -> type[Annotator]:
    """The estimator class behind a method's name."""
    if name not in METHODS:
        raise unknown_name("method", name, METHODS)
    module, class_name = METHODS[name].split(":")
    return getattr(import_module(f"rmsl_cli.methods.{module}"), class_name)
