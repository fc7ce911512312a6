"""The settings' fields are the keys of configs/config.yaml, and hold their canonical values."""

from pathlib import Path

import pytest
import yaml

from rmsl_cli.config.settings import SECTIONS, SETTING_KEYS, CellSettings, check_settings, flatten

DEFAULTS = yaml.safe_load((Path(__file__).parents[2] / "configs/config.yaml").read_text("utf-8"))


def test_each_field_has_its_line_in_the_config_and_each_line_its_field():
    own = {key: DEFAULTS[key] for key in DEFAULTS if key not in (*SECTIONS, "defaults")}
    assert dict(flatten(own)).keys() == SETTING_KEYS.keys()


@pytest.mark.parametrize(
    ("written", "key", "expected"),
    [
        ({"views": None}, "views", "all"),
        ({"seeds": 2}, "seeds", [0, 1]),
        ({"seeds": [4, 4, 3]}, "seeds", [4, 3]),
        ({"labeled_per_class": 2}, "labeled_per_class", [2]),
        ({"labeled_fraction": None}, "labeled_fraction", []),
        ({"tune": "test"}, "tune.mode", "test"),
        ({"tune": {"measure": "ap_at_1"}}, "tune.measure", "ap_at_1"),
    ],
)
def test_a_change_reaches_its_own_field_and_no_other(written, key, expected):
    before = CellSettings.of(dict.fromkeys(SETTING_KEYS, "untouched"))
    after = before.changed(check_settings(written))
    assert after == CellSettings.of(dict.fromkeys(SETTING_KEYS, "untouched") | {key: expected})
    assert after.value_of(key) == expected
