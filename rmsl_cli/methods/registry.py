"""The built-in methods by name. A method's module is imported only when it is used."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from rmsl_cli.errors import unknown_name

if TYPE_CHECKING:
    from rmsl_cli.methods.base import Annotator

METHODS = {
    "rmsl": "rmsl_cli.methods.rmsl.estimator:RMSL",
    "rmsl_s": "rmsl_cli.methods.rmsl.estimator:SingleViewRMSL",
    "rmsl_kernel": "rmsl_cli.methods.rmsl.kernel_estimator:KernelRMSL",
    "rmsl_auto": "rmsl_cli.methods.auto.estimator:AutoRMSL",
    "sfss": "rmsl_cli.methods.baselines.sfss:SFSS",
    "fme": "rmsl_cli.methods.baselines.fme:FME",
    "cca_ls": "rmsl_cli.methods.baselines.cca:CCALS",
    "cca_svm": "rmsl_cli.methods.baselines.cca:CCASVM",
    "mvssdr_ls": "rmsl_cli.methods.baselines.mvssdr:MVSSDRLS",
    "taylorboost": "rmsl_cli.methods.baselines.taylorboost:TaylorBoost",
    "ridge": "rmsl_cli.methods.ridge:Ridge",
    "kernel_ridge": "rmsl_cli.methods.ridge:KernelRidge",
    "label_spreading": "rmsl_cli.methods.baselines.label_spreading:LabelSpreading",
    "rkml": "rmsl_cli.methods.rkml.estimator:RKML",
    "rlml": "rmsl_cli.methods.rkml.estimator:RKML",
    "rkmlh": "rmsl_cli.methods.rkml.estimator:RKML",
    "euclid": "rmsl_cli.methods.metric.euclid:Euclid",
    "rca": "rmsl_cli.methods.metric.rca:RCA",
    "dca": "rmsl_cli.methods.metric.dca:DCA",
    "lmnn": "rmsl_cli.methods.metric.lmnn:LMNN",
    "lfda": "rmsl_cli.methods.metric.lfda:LFDA",
    "itml": "rmsl_cli.methods.metric.itml:ITML",
    "prca": "rmsl_cli.methods.metric.prca:PRCA",
    "ldml": "rmsl_cli.methods.metric.ldml:LDML",
    "kpca": "rmsl_cli.methods.metric.kernelized:KPCA",
    "gda": "rmsl_cli.methods.metric.kernelized:GDA",
    "kdca": "rmsl_cli.methods.metric.kernelized:KDCA",
    "klfda": "rmsl_cli.methods.metric.kernelized:KLFDA",
    "kitml": "rmsl_cli.methods.metric.kernelized:KITML",
    "mlkr": "rmsl_cli.methods.metric.mlkr:MLKR",
    "dboost": "rmsl_cli.methods.metric.mixture_boost:DistBoost",
    "boostm": "rmsl_cli.methods.metric.boostmetric:BoostMetric",
    "kboost": "rmsl_cli.methods.metric.mixture_boost:KernelBoost",
    "pop": "rmsl_cli.methods.annotators.pop:Pop",
    "trel": "rmsl_cli.methods.annotators.trel:TagRelevance",
    "tagprop_r": "rmsl_cli.methods.annotators.tagprop:TagProp",
    "tagprop_d": "rmsl_cli.methods.annotators.tagprop:TagProp",
    "tagprop_sigma": "rmsl_cli.methods.annotators.tagprop:TagProp",
    "svml": "rmsl_cli.methods.annotators.svm:LinearSVM",
    "svmk": "rmsl_cli.methods.annotators.svm:KernelSVM",
    "2pknn": "rmsl_cli.methods.annotators.two_pass_knn:TwoPassKNN",
    "balanced_ridge": "rmsl_cli.methods.annotators.balanced_ridge:BalancedRidge",
    "linear_probe": "rmsl_cli.methods.annotators.linear_probe:LinearProbe",
    "ml_knn": "rmsl_cli.methods.annotators.ml_knn:MLKNN",
    "zero_shot": "rmsl_cli.methods.names.baselines:ZeroShot",
    "lp_plus_plus": "rmsl_cli.methods.names.baselines:LPPlusPlus",
    "loop": "rmsl_cli.methods.loop.simulation:SimulatedLoop",
    "uncertainty_sampling": "rmsl_cli.methods.loop.simulation:UncertaintySampling",
}


def method_class(name: str) -> type["Annotator"]:
    """The estimator class behind a method's name."""
    if name not in METHODS:
        raise unknown_name("method", name, METHODS)
    return resolve_name(METHODS[name])
