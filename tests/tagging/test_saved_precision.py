"""A model that is saved with --min-precision keeps the rule."""

from pathlib import Path

import pytest

from rmsl_cli.cli.tag.options import build_parser
from rmsl_cli.cli.tag.requests import session_request
from rmsl_cli.tagging.opening import open_session
from rmsl_cli.tagging.review import LiveReview
from rmsl_cli.tagging.tagger_file import load_tagger
from rmsl_cli.tagging.verdicts import COLUMNS
from tests.tagging.commands import is_right, keywords, tag

pytestmark = pytest.mark.usefixtures("folder", "colour_names")
NAMES = "photos --names red,green,blue"


def audit(n_rounds):
    live_review = LiveReview(
        open_session(session_request(build_parser().parse_args(NAMES.split())), print), 5, 0.8, str
    )
    live_review.start_audit()
    for _ in range(n_rounds):
        for photo in live_review.audit()["photos"]:
            name = photo["chips"][0]["tag"]
            live_review.answer(photo["id"], name, is_right(photo["name"], name), "audit")


@pytest.mark.parametrize(("n_rounds", "is_certified"), [(1, False), (4, True)])
def test_the_model_gives_the_keywords_of_its_run(n_rounds, is_certified, capsys):
    audit(n_rounds)
    tag(f"{NAMES} --min-precision 0.8 --save-model strict.model")
    assert (len(keywords()) > 35) == is_certified
    assert load_tagger(Path("strict.model")).min_precision == 0.8
    tag("photos --model strict.model --out again.csv")
    assert keywords("again.keywords.csv") == keywords()
    assert ("guesses no keyword" in capsys.readouterr().err) != is_certified


def test_an_answer_about_new_photos_does_not_lift_the_rule():
    audit(1)
    tag(f"{NAMES} --min-precision 0.8 --save-model strict.model")
    lines = [",".join(COLUMNS), "1.png,red,0", "1.png,blue,0", "0.png,green,0"]
    Path("no.csv").write_text("\n".join(lines))
    tag("photos --model strict.model --out again.csv --verdicts no.csv")
    assert keywords("again.keywords.csv") == keywords()
