"""Made-up records and one exhibit of each kind, as large as the experiments make them."""

import math
import random
from dataclasses import replace

from rmsl_cli.evaluation.jackknife import GROUPS
from rmsl_cli.evaluation.record import Record
from rmsl_cli.report.example_photos import RIGHT, UNKNOWN, WRONG, Example, PredictedTag
from rmsl_cli.report.exhibit import Entry, Exhibit
from rmsl_cli.report.files.contents import report_files
from rmsl_cli.report.files.folder import Folder

TIMES = "\N{MULTIPLICATION SIGN}"
HOSTILE = '=a_b & 50% #1 $x^2$ {~} \\input{x} <script>"q"</script> | [é](日本) *`'


def record(value=0.5, seed=0, measure="map", **changes):
    base = Record("toy", "rmsl", ("LLC", "FK"), 5, seed, "ok", measures={measure: value})
    # No group of test images matters here, so a test is the paired t-test over the seeds.
    return replace(base, **{"jackknife": {measure: [value] * GROUPS}} | changes)


def seeds(*values, **changes):
    return tuple(record(value, seed, **changes) for seed, value in enumerate(values))


def gap(status="failed", reason="out of memory", seed=0, **changes):
    return record(seed=seed, status=status, reason=reason, measures={}, **changes)


def exhibit(*entries, kind="table", **changes):
    return replace(Exhibit("shown", kind, "A title", entries), **changes)


def write_report(out, exhibits, records, **page):
    return Folder(out).write(report_files(out, exhibits, records, **page))


def records_of(*exhibits):
    return [r for shown in exhibits for entry in shown.entries for r in entry.records]


def hostile(kind, **changes):
    """An exhibit with awkward text in every place where text can be."""
    fields = {"dataset": HOSTILE, "method": HOSTILE, "views": (HOSTILE,), **changes}
    fields |= {"class_ap": {HOSTILE: 0.5}, "warnings": [HOSTILE], "objective": [3.0, 2.0]}
    fields |= {"provenance": {HOSTILE: HOSTILE, "reconstructed": True}}
    entries = [
        Entry(HOSTILE, row, column, seeds(0.3 + 0.1 * i, 0.32 + 0.11 * i, **fields))
        for i, row in enumerate(["(a)", "[b]", "*c", "_d", HOSTILE])
        for column in (HOSTILE, "y")
    ]
    entries.append(Entry(HOSTILE, "e", "y", (gap(reason=HOSTILE + "\n\n\x1b[2J", **fields),)))
    texts = dict.fromkeys(("title", "caption", "row_label", "column_label", "value_label"), HOSTILE)
    return exhibit(*entries, kind=kind, name=kind, **texts)


def per_class_and_examples():
    """As many classes as NUS-WIDE has, and photos whose tags are awkward text."""
    names = [HOSTILE, *(f"class {number}" for number in range(80))]
    entries = [
        Entry("", row, "", seeds(0.5, 0.6, class_ap=dict.fromkeys(names, level)))
        for row, level in (("RMSL", 0.5), ("Ridge", 0.4))
    ]
    predicted = {HOSTILE: [PredictedTag(HOSTILE, verdict) for verdict in (RIGHT, WRONG, UNKNOWN)]}
    photos = (Example("toy", "", HOSTILE, "", [HOSTILE], predicted),) * 8
    return [
        exhibit(*entries, name="classes", kind="classes", against="Ridge"),
        exhibit(*entries, name="gains", kind="gains", against="Ridge"),
        exhibit(*entries, name="examples", kind="examples", examples=photos),
    ]


def gallery():
    noise = random.Random(0)

    def entry(panel, row, column, level, measure="map", published_as="", **fields):
        values = [level + noise.gauss(0, 0.006) for _ in range(3)]
        fields = {"chance": {measure: 0.03}, "class_ap": {"sky": level, "sea": None}} | fields
        records = seeds(*values, measure=measure, **fields)
        return Entry(panel, row, column, records, measure, published_as)

    table = [
        entry(
            method.upper(),
            f"{count} {TIMES} c",
            "+".join(views) + {"/early": " (ef)", "/late": " (lf)", "": ""}[fusion],
            0.04 + 0.003 * count + 0.02 * len(views) + 0.02 * (method == "rmsl"),
            published_as=method + fusion,
            dataset="nuswide",
            method=method,
            views=views,
            labeled_per_class=count,
            params={"fusion": fusion},
            tune="test",
        )
        for method in ("rmsl", "sfss")
        for count in (1, 3, 5, 10, 15)
        for views in (("LLC",), ("FK",), ("LLC", "FK"), ("FC6",), ("FC7",), ("FC6", "FC7"))
        for fusion in (("/early", "/late") if method == "sfss" and len(views) > 1 else ("",))
    ]
    methods = [
        "rkml",
        "euclid",
        "dboost",
        "boostm",
        "kboost",
        "kpca",
        "gda",
        "kdca",
        "klfda",
        "kitml",
        "mlkr",
        "rca",
        "dca",
        "lmnn",
    ]
    lines = [
        entry(dataset, method, count, level + 0.05 * count**0.4, dataset=dataset, method=method)
        for dataset in ("corel5k", "scenes")
        for i, method in enumerate(methods)
        for level in [0.3 - 0.012 * i]
        for count in (1, 3, 5, 10, 15)
    ]
    lines[2] = replace(lines[2], records=(gap(dataset="corel5k"),))
    grid = [10.0**power for power in range(-6, 7, 2)]
    curves = [entry("λ", "RMSL", x, 0.8 - 0.002 * i**2) for i, x in enumerate(grid)]
    curves += [entry("p", "RMSL", x / 10, 0.8 + 0.001 * x) for x in range(1, 20)]
    esp = {"dataset": "espgame", "labeled_per_class": "all"}
    bars = [
        entry("espgame", method, f"t={t}", 0.4 - 0.015 * (i + t), f"ap_at_{t}", method, **esp)
        for i, method in enumerate(methods[:11])
        for t in (1, 4, 7, 10)
    ]
    bars[12:16] = [replace(e, records=(gap("skipped", "too large", **esp),)) for e in bars[12:16]]
    times = [
        entry(
            "espgame",
            method,
            "",
            0,
            "fit_seconds",
            method,
            fit_seconds=0.2 * 1.7**i,
            chance={},
            **esp,
        )
        for i, method in enumerate(methods)
    ]
    surface = [
        entry("toy", gamma, mu, 0.5 + 0.04 * j - 0.01 * (i - 3) ** 2, tune="test")
        for i, gamma in enumerate(grid)
        for j, mu in enumerate(grid)
    ]
    surface[0] = replace(surface[0], records=(gap(),))
    falls = [
        entry(
            f"view {v}",
            f"{n} {TIMES} c",
            "",
            0.5,
            objective=[n + 9**v / i**2 for i in range(1, 30)],
        )
        for v in range(6)
        for n in (1, 3, 5)
    ]
    sweep = [
        entry("toy", "Ridge", x, 0.6 - 0.01 * math.log10(x) ** 2, params={"alpha": x})
        for x in (10 ** (step / 25 - 3) for step in range(150))
    ]
    heat = [
        entry("toy", mu, k, 0.5 + 0.002 * k + 0.01 * math.log10(mu), params={"mu": mu, "k": k})
        for mu in (10 ** (step / 2 - 2) for step in range(10))
        for k in range(5, 80, 5)
    ]
    ranks = [
        entry("", method, dataset, 0.5 - 0.003 * i, dataset=dataset, method=method)
        for i, method in enumerate(methods[:7])
        for dataset in ("corel5k", "espgame", "iaprtc12", "mirflickr", "nuswide", "scenes")
    ]
    claims = [entry("RMSL beats SFSS", row, "", x) for row, x in (("RMSL", 0.5), ("SFSS", 0.4))]
    rules = {"RMSL beats SFSS": {"test": "beats"}, HOSTILE: {"test": "beats", "needs": HOSTILE}}
    papers = {"nuswide": "nuswide", "espgame": "espgame"}
    return [
        exhibit(*entries, name=name, kind=kind, papers=papers, **labels)
        for name, kind, entries, labels in [
            ("table", "table", table, {"compare": "row_across_panels", "row_label": "labelled"}),
            ("lines", "lines", lines, {"column_label": "labelled images per class"}),
            ("curves", "lines", curves, {"log_x": True}),
            ("bars", "bars", bars, {"column_label": "tags per image", "value_label": "AP@t"}),
            ("times", "bars", times, {"row_label": "method", "value_label": "Training time"}),
            ("surface", "surface", surface, {"row_label": "gamma", "column_label": "mu"}),
            ("convergence", "convergence", falls, {}),
            ("sweep", "lines", sweep, {}),
            ("heat", "surface", heat, {}),
            ("ranks", "ranks", ranks, {}),
            ("claims", "claims", claims, {"rules": rules}),
        ]
    ]
