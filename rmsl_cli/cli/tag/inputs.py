"""From the options of `rmsl-tag` to a session: reading the photos and answers, and encoding."""

import argparse
from pathlib import Path

from rmsl_cli.cli.name_options import given_names
from rmsl_cli.cli.photo_options import photo_options
from rmsl_cli.cli.tag.options import DEFAULT_VIEWS, NAMES_VIEWS
from rmsl_cli.cli.tags_file import list_photos, photos_and_tags
from rmsl_cli.errors import InputError, warn
from rmsl_cli.features.extraction import readable_photos
from rmsl_cli.features.name_vectors import checked_descriptions, reads_names
from rmsl_cli.features.photos import THUMBNAILS_SUFFIX, Found
from rmsl_cli.features.views import Options, ViewEncoders, plan_views, split_views
from rmsl_cli.importing.tags.tags import Tags
from rmsl_cli.report.text.escape import plain
from rmsl_cli.tagging.answer_log import AnswerLog
from rmsl_cli.tagging.answers import Answers, GivenTags
from rmsl_cli.tagging.brought import take_up_file
from rmsl_cli.tagging.encoded import Encoded, check_learnable
from rmsl_cli.tagging.pictures import Pictures
from rmsl_cli.tagging.pixel_hashes import pixel_digests
from rmsl_cli.tagging.session import Session
from rmsl_cli.tagging.tagger_file import load_tagger
from rmsl_cli.tagging.thumbnails import update_thumbnails
from rmsl_cli.tagging.verdicts import Verdict, read_verdicts
from rmsl_cli.tagging.written_answers import without_written_answers


def open_session(args: argparse.Namespace) -> Session:
    """Read and check all inputs, and only then encode the photos, which takes longest."""
    options = photo_options(args)
    brought = {path: read_verdicts(path) for path in args.verdicts}
    saved = load_tagger(args.model) if args.model else None
    if saved:
        if saved.thresholds.min() == 1:
            warn(
                f"{args.model} guesses no keyword, since its audit had shown none to reach "
                "--min-precision. Audit further and save it again, or save it without that option."
            )
        found = list_photos(args.photos)
        tags = Tags.empty(str(args.model)).with_classes(saved.classes)
    else:
        found, tags = _photos_and_tags(args)
    aligned = tags.align([photo.name for photo in found.photos], args.skip_broken, found.ignored)
    plan = {} if saved else _plan(args, options)

    photos, readable = readable_photos(found.photos, options)
    pictures = Pictures.of(photos, pixel_digests(photos))
    given = GivenTags(aligned.classes, pictures.signs(aligned.select(readable)))
    answers = Answers(pictures, given, args.photos, args.out)
    _take_up(brought, answers.log)
    if args.tags_from == "keywords":
        names = [] if args.names is None else given_names(args.names, args.encoding)
        answers.given = without_written_answers(answers, names)
    _check_answers(args, answers)

    if saved:
        encoded = Encoded(pictures.distinct, saved.encoders, options, start=saved)
    else:
        classes = answers.classes()
        checked_descriptions(options.descriptions, classes, plan)
        if not args.review:
            check_learnable(answers.signs(classes), plan, tags.source)
        encoded = Encoded.of(pictures.distinct, plan, options)
    answers.notes.save()
    update_thumbnails(args.out.with_suffix(THUMBNAILS_SUFFIX), [photos])
    return Session(answers, encoded)


def _take_up(brought: dict[Path, list[Verdict]], log: AnswerLog) -> None:
    """Enter any edits of the verdicts file and then the other files, and say what each added."""
    log.read()
    for path, rows in brought.items():
        if path.resolve() != log.verdicts_path.resolve():
            with log.editing() as history:
                log.remarks.append(take_up_file(history, path, rows))
    for remark in log.pop_remarks():
        print(plain(remark), flush=True)


def _photos_and_tags(args: argparse.Namespace) -> tuple[Found, Tags]:
    found, tags = photos_and_tags(args, for_tagging=True)
    tags = tags or Tags.empty("your answers")
    if args.names is not None:
        tags = tags.with_classes(given_names(args.names, args.encoding))
    if tags.split is not None:
        warn(f"{tags.source}: its split is not used; every tagged photo teaches.")
    return found, tags


def _plan(args: argparse.Namespace, options: Options) -> ViewEncoders:
    by_name = args.names is not None or options.descriptions
    default = NAMES_VIEWS if by_name else DEFAULT_VIEWS
    plan = plan_views(split_views(args.views or default), options)
    if args.names is not None and not reads_names(plan):
        raise InputError(f"--names needs a view that reads names. Add {NAMES_VIEWS} to --views.")
    return plan


def _check_answers(args: argparse.Namespace, answers: Answers) -> None:
    if not answers.classes():
        raise InputError(
            f"none of the answers is about a photo in {args.photos}, so no tag is known. "
            "Give the folder that they were about, or add --names."
        )
    if args.min_precision and not args.review and answers.notes.frozen is None:
        raise InputError("--min-precision needs an audit. Add --review, and choose Audit there.")
