"""Opening a session: reading the photos, their tags and the answers, and encoding."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from rmsl_cli.errors import InputError, warn
from rmsl_cli.features.extraction import readable_photos
from rmsl_cli.features.name_vectors import checked_descriptions, reads_names
from rmsl_cli.features.photos import THUMBNAILS_SUFFIX, Found
from rmsl_cli.features.tagged_photos import list_photos, photos_and_tags
from rmsl_cli.features.views import Options, ViewEncoders, plan_views, split_views
from rmsl_cli.importing.tags.tag_source import TagSource
from rmsl_cli.importing.tags.tags import Tags
from rmsl_cli.tagging.answer_log import AnswerLog
from rmsl_cli.tagging.answers import Answers, GivenTags
from rmsl_cli.tagging.brought import take_up_file
from rmsl_cli.tagging.defaults import DEFAULT_VIEWS, NAMES_VIEWS
from rmsl_cli.tagging.encoded import Encoded, check_learnable
from rmsl_cli.tagging.pictures import Pictures
from rmsl_cli.tagging.pixel_hashes import pixel_digests
from rmsl_cli.tagging.session import Session
from rmsl_cli.tagging.tagger_file import load_tagger
from rmsl_cli.tagging.thumbnails import update_thumbnails
from rmsl_cli.tagging.verdicts import Verdict, read_verdicts
from rmsl_cli.tagging.written_answers import without_written_answers


@dataclass(frozen=True)
class SessionRequest:
    """What a session is made from. The fields are the options of `rmsl-tag` with these names."""

    photos: Path
    out: Path
    tags: TagSource
    options: Options
    names: list[str] | None = None
    views: str | None = None
    model: Path | None = None
    verdicts: tuple[Path, ...] = ()
    review: bool = False
    min_precision: float | None = None


def open_session(request: SessionRequest, say: Callable[[str], None]) -> Session:
    """Read and check all inputs, and only then encode the photos, which takes longest."""
    options = request.options
    brought = {path: read_verdicts(path) for path in request.verdicts}
    saved = load_tagger(request.model) if request.model else None
    if saved:
        if saved.thresholds.min() == 1:
            warn(
                f"{request.model} guesses no keyword, since its audit had shown none to reach "
                "--min-precision. Audit further and save it again, or save it without that option."
            )
        found = list_photos(request.photos)
        tags = Tags.empty(str(request.model)).with_classes(saved.classes)
    else:
        found, tags = _photos_and_tags(request, say)
    aligned = tags.align([photo.name for photo in found.photos], options.skip_broken, found.ignored)
    plan = {} if saved else _plan(request)

    photos, readable = readable_photos(found.photos, options)
    pictures = Pictures.of(photos, pixel_digests(photos))
    given = GivenTags(aligned.classes, pictures.signs(aligned.select(readable)))
    answers = Answers(pictures, given, request.photos, request.out)
    _take_up(brought, answers.log, say)
    if request.tags.layout == "keywords":
        answers.given = without_written_answers(answers, request.names or [])
    _check_answers(request, answers)

    if saved:
        encoded = Encoded(pictures.distinct, saved.encoders, options, start=saved)
    else:
        classes = answers.classes()
        checked_descriptions(options.descriptions, classes, plan)
        if not request.review:
            check_learnable(answers.signs(classes), plan, tags.source)
        encoded = Encoded.of(pictures.distinct, plan, options)
    answers.notes.save()
    update_thumbnails(request.out.with_suffix(THUMBNAILS_SUFFIX), [photos])
    return Session(answers, encoded)


def _take_up(
    brought: dict[Path, list[Verdict]], log: AnswerLog, say: Callable[[str], None]
) -> None:
    """Enter any edits of the verdicts file and then the other files, and say what each added."""
    log.read()
    for path, rows in brought.items():
        if path.resolve() != log.verdicts_path.resolve():
            with log.editing() as history:
                log.remarks.append(take_up_file(history, path, rows))
    for remark in log.pop_remarks():
        say(remark)


def _photos_and_tags(request: SessionRequest, say: Callable[[str], None]) -> tuple[Found, Tags]:
    found, tags = photos_and_tags(request.photos, request.tags, say, for_tagging=True)
    tags = tags or Tags.empty("your answers")
    if request.names is not None:
        tags = tags.with_classes(request.names)
    if tags.split is not None:
        warn(f"{tags.source}: its split is not used; every tagged photo teaches.")
    return found, tags


def _plan(request: SessionRequest) -> ViewEncoders:
    options = request.options
    by_name = request.names is not None or options.descriptions
    default = NAMES_VIEWS if by_name else DEFAULT_VIEWS
    plan = plan_views(split_views(request.views or default), options)
    if request.names is not None and not reads_names(plan):
        raise InputError(f"--names needs a view that reads names. Add {NAMES_VIEWS} to --views.")
    return plan


def _check_answers(request: SessionRequest, answers: Answers) -> None:
    if not answers.classes():
        raise InputError(
            f"none of the answers is about a photo in {request.photos}, so no tag is known. "
            "Give the folder that they were about, or add --names."
        )
    if request.min_precision and not request.review and answers.notes.frozen is None:
        raise InputError("--min-precision needs an audit. Add --review, and choose Audit there.")
