"""The classes that a saved model may hold, each under a tag that never changes.

When a class is moved or renamed, change its home here and keep its tag. A new class takes its
own name as its tag, or a longer one if that is taken.
"""

from pkgutil import resolve_name
from typing import Any

# From tag to home. The homes are text, so that a model imports only the methods that it holds.
HOMES = {
    "AnchoredRidge": "rmsl_cli.methods.anchored_ridge:AnchoredRidge",
    "BalancedRidge": "rmsl_cli.methods.annotators.balanced_ridge:BalancedRidge",
    "BaseDistances": "rmsl_cli.methods.annotators.distances:BaseDistances",
    "LinearProbe": "rmsl_cli.methods.annotators.linear_probe:LinearProbe",
    "MLKNN": "rmsl_cli.methods.annotators.ml_knn:MLKNN",
    "Pop": "rmsl_cli.methods.annotators.pop:Pop",
    "KernelSVM": "rmsl_cli.methods.annotators.svm:KernelSVM",
    "LinearSVM": "rmsl_cli.methods.annotators.svm:LinearSVM",
    "TagProp": "rmsl_cli.methods.annotators.tagprop:TagProp",
    "Sigmoids": "rmsl_cli.methods.annotators.tagprop_likelihood:Sigmoids",
    "TagRelevance": "rmsl_cli.methods.annotators.trel:TagRelevance",
    "TwoPassKNN": "rmsl_cli.methods.annotators.two_pass_knn:TwoPassKNN",
    "AutoRMSL": "rmsl_cli.methods.auto.estimator:AutoRMSL",
    "ClassLink": "rmsl_cli.methods.auto.link:ClassLink",
    "TagLink": "rmsl_cli.methods.auto.link:TagLink",
    "Fit": "rmsl_cli.methods.auto.masked_ridge:Fit",
    "ViewKernel": "rmsl_cli.methods.auto.view_kernels:ViewKernel",
    "WeightedKernel": "rmsl_cli.methods.auto.view_kernels:WeightedKernel",
    "CCALS": "rmsl_cli.methods.baselines.cca:CCALS",
    "CCASVM": "rmsl_cli.methods.baselines.cca:CCASVM",
    "Canonical": "rmsl_cli.methods.baselines.cca:Canonical",
    "Links": "rmsl_cli.methods.constraints:Links",
    "FME": "rmsl_cli.methods.baselines.fme:FME",
    "EarlyFusion": "rmsl_cli.methods.fusion:EarlyFusion",
    "LateFusion": "rmsl_cli.methods.fusion:LateFusion",
    "LabelSpreading": "rmsl_cli.methods.baselines.label_spreading:LabelSpreading",
    "LoopModel": "rmsl_cli.methods.loop.estimator:LoopModel",
    "Keyworder": "rmsl_cli.methods.loop.keyworder:Keyworder",
    "Memory": "rmsl_cli.methods.loop.keyworder:Memory",
    "Frame": "rmsl_cli.methods.loop.photo_space:Frame",
    "Points": "rmsl_cli.methods.loop.photo_space:Points",
    "Settings": "rmsl_cli.methods.loop.photo_space:Settings",
    "Space": "rmsl_cli.methods.loop.photo_space:Space",
    "Posterior": "rmsl_cli.methods.loop.posterior:Posterior",
    "Pool": "rmsl_cli.methods.loop.questions:Pool",
    "SimulatedLoop": "rmsl_cli.methods.loop.simulation:SimulatedLoop",
    "UncertaintySampling": "rmsl_cli.methods.loop.simulation:UncertaintySampling",
    "Propagation": "rmsl_cli.methods.baselines.manifold:Propagation",
    "BoostMetric": "rmsl_cli.methods.metric.boostmetric:BoostMetric",
    "DCA": "rmsl_cli.methods.metric.dca:DCA",
    "Euclid": "rmsl_cli.methods.metric.euclid:Euclid",
    "ITML": "rmsl_cli.methods.metric.itml:ITML",
    "GDA": "rmsl_cli.methods.metric.kernelized:GDA",
    "KDCA": "rmsl_cli.methods.metric.kernelized:KDCA",
    "KITML": "rmsl_cli.methods.metric.kernelized:KITML",
    "KLFDA": "rmsl_cli.methods.metric.kernelized:KLFDA",
    "KPCA": "rmsl_cli.methods.metric.kernelized:KPCA",
    "LDML": "rmsl_cli.methods.metric.ldml:LDML",
    "LDA": "rmsl_cli.methods.metric.lfda:LDA",
    "LFDA": "rmsl_cli.methods.metric.lfda:LFDA",
    "LMNN": "rmsl_cli.methods.metric.lmnn:LMNN",
    "DistBoost": "rmsl_cli.methods.metric.mixture_boost:DistBoost",
    "KernelBoost": "rmsl_cli.methods.metric.mixture_boost:KernelBoost",
    "Mixture": "rmsl_cli.methods.metric.mixture_boost:Mixture",
    "MLKR": "rmsl_cli.methods.metric.mlkr:MLKR",
    "PRCA": "rmsl_cli.methods.metric.prca:PRCA",
    "Axes": "rmsl_cli.methods.metric.principal_axes:Axes",
    "RCA": "rmsl_cli.methods.metric.rca:RCA",
    "MVSSDRLS": "rmsl_cli.methods.baselines.mvssdr:MVSSDRLS",
    "LPPlusPlus": "rmsl_cli.methods.names.baselines:LPPlusPlus",
    "ZeroShot": "rmsl_cli.methods.names.baselines:ZeroShot",
    "NamePrior": "rmsl_cli.methods.names.prior:NamePrior",
    "RegionScores": "rmsl_cli.numerics.region_scores:RegionScores",
    "KernelRidge": "rmsl_cli.methods.ridge:KernelRidge",
    "Ridge": "rmsl_cli.methods.ridge:Ridge",
    "Features": "rmsl_cli.methods.rkml.basis:Features",
    "LandmarkKernel": "rmsl_cli.methods.rkml.basis:LandmarkKernel",
    "TrainingKernel": "rmsl_cli.methods.rkml.basis:TrainingKernel",
    "RKML": "rmsl_cli.methods.rkml.estimator:RKML",
    "Spectrum": "rmsl_cli.methods.rkml.spectrum:Spectrum",
    "Target": "rmsl_cli.methods.rkml.target:Target",
    "RMSL": "rmsl_cli.methods.rmsl.estimator:RMSL",
    "SingleViewRMSL": "rmsl_cli.methods.rmsl.estimator:SingleViewRMSL",
    "KernelRMSL": "rmsl_cli.methods.rmsl.kernel_estimator:KernelRMSL",
    "ScikitLearn": "rmsl_cli.methods.scikit:ScikitLearn",
    "SFSS": "rmsl_cli.methods.baselines.sfss:SFSS",
    "Estimate": "rmsl_cli.methods.baselines.splitting:Estimate",
    "TaylorBoost": "rmsl_cli.methods.baselines.taylorboost:TaylorBoost",
    "Lines": "rmsl_cli.numerics.calibration:Lines",
    "Kernel": "rmsl_cli.numerics.kernels:Kernel",
    "ClassVectors": "rmsl_cli.numerics.name_scores:ClassVectors",
    "PrincipalAxes": "rmsl_cli.numerics.pca:PrincipalAxes",
    "Scaler": "rmsl_cli.numerics.scaling:Scaler",
    "Neighbours": "rmsl_cli.numerics.neighbours:Neighbours",
}
_TAGS = {home: tag for tag, home in HOMES.items()}


def tag_of(cls: type) -> str | None:
    """The tag of a class, or None if no model may hold it."""
    return _TAGS.get(f"{cls.__module__}:{cls.__name__}")


def tagged_class(tag: str) -> Any:
    """The class that a file means by a tag.

    Format 2 wrote `module:Name`, with the module of its day. Each such name is its class's tag.
    """
    _released_module, _, name = tag.rpartition(":")
    if name not in HOMES:
        raise ValueError(f"{tag} is not a part of a method")
    return resolve_name(HOMES[name])
