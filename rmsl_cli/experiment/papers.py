"""Which built-in configs belong to which paper, as patterns of their names."""

PAPERS = {
    "The RMSL paper": {
        "dataset": "nuswide* mirflickr* iaprtc12",
        "method": "rmsl rmsl_s sfss cca_ls cca_svm mvssdr_ls taylorboost",
        "experiment": "table? figure? claims paper paper-values",
    },
    "The RKML paper": {
        "dataset": "iaprtc12-inria espgame flickr1m",
        "method": (
            "rkml rlml rkmlh euclid rca dca lmnn lfda itml prca ldml kpca gda kdca klfda kitml "
            "mlkr dboost boostm kboost pop trel tagprop_r tagprop_d svml svmk"
        ),
        "experiment": "rkml-*",
    },
}
OTHERS = "Beyond the papers"
