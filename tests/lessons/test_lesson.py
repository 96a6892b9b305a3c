import math
from dataclasses import replace

import pytest

from rbmcore import load_dataset
from rbmcore.errors import InputError
from rbmcore.lessons.claims import verdicts
from rbmcore.lessons.lesson import find_lessons, numbered, parse_lesson, read_lesson
from rbmcore.live.frame import Frame
from rbmcore.paths import app_dir, asset, home_dir
from rbmcore.training.run import Run

BUNDLED = sorted(asset("lessons").glob("*.md"))
SHORTENED = {
    "7-drawing": {"n_train": 600, "batch_size": 30},  # as many updates, of fewer rows
    "9-both": {"n_train": 1000},
}
EXAMPLE = (app_dir() / "docs/lessons.md").read_text("utf-8").split("```markdown\n")[1].split("```")[0]


def outcome(lesson, data, **chosen):
    """The verdicts on runs that are made as the page makes them."""
    settings, twins = lesson.group(data, chosen)
    first = Run(data, settings)
    runs = [first, *map(first.twin_with, twins.values())]
    first.measure()
    for run in runs:
        run.train(measure=False).measure()
        assert run.trainer.failure is None
        assert run.scored_on == "validation"
    return lesson.judge([Frame.of(run) for run in runs])


@pytest.fixture(scope="module")
def datasets():
    return {name: load_dataset(name) for name in ("mnist-5k", "shapes", "digits", "dots")}


def test_there_are_ten_lessons_with_all_their_parts():
    lessons, faults = find_lessons()
    assert (len(lessons), faults) == (10, [])
    for lesson in lessons.values():
        assert lesson.question.endswith("?") and "$$" in lesson.text and lesson.look_for and lesson.claims
        assert 2 <= len(lesson.controls) <= 3


@pytest.mark.parametrize(
    ("names", "numbers"),
    [("0-a 1-b 1-mine 2-c mine", [0, 1, 2, 3, 4]), ("2-a 7-b", [2, 7]), ("mine yours", [1, 2])],
)
def test_a_lesson_has_its_files_number_unless_that_is_taken(names, numbers):
    course = [replace(parse_lesson("", EXAMPLE), name=name) for name in names.split()]
    assert [number for number, _ in numbered(course)] == numbers


@pytest.mark.parametrize("path", BUNDLED, ids=lambda path: path.stem)
def test_what_a_lesson_claims_really_happens(path, datasets):
    lesson = read_lesson(path)
    found = outcome(lesson, datasets[lesson.dataset], **SHORTENED.get(path.stem, {}))
    assert [verdict for verdict in found if not verdict.holds] == []


def test_mfa_loses_its_lead_without_a_margin_as_the_lesson_says(datasets):
    assert not outcome(read_lesson(asset("lessons/4-graphs.md")), datasets["shapes"], k2=5)[0].holds


def trained(name, entry, datasets, until=math.inf, **chosen):
    lesson = read_lesson(asset(f"lessons/{name}.md"))
    run = Run(datasets[lesson.dataset], lesson.settings_for(datasets[lesson.dataset], chosen)[entry])
    run.trainer.train(until)
    return run.validation_accuracy()


def test_accuracy_falls_where_the_lessons_say_that_it_does(datasets):
    start, early, end = (trained("1-rbm", "rbm", datasets, until) for until in (0, 3, math.inf))
    assert early + 0.05 < start < end
    strongest = max(read_lesson(asset("lessons/2-lambda.md")).controls["lam"])
    peak, beyond = (trained("2-lambda", "labels", datasets, lam=lam) for lam in (5, strongest))
    assert beyond + 0.05 < peak


@pytest.mark.parametrize(
    ("few", "holds", "is_close", "lead"),
    [
        (0.08, True, False, "0.0300 ahead"),
        (0.055, False, True, "0.0050 ahead"),
        (0.04, False, False, "0.0100 behind"),
    ],
)
def test_a_verdict_shows_its_margin(few, holds, is_close, lead):
    histories = [[{"accuracy": 1, "reconstruction_error": error}] for error in (0.05, few)]
    (verdict,) = verdicts(
        parse_lesson("mine", EXAMPLE).claims, dict(zip(("many", "few"), histories, strict=True))
    )
    assert (verdict.holds, verdict.is_close) == (holds, is_close)
    assert verdict.margin == f"{lead}, needs over 0.0100"


def test_a_claim_about_units_that_are_gone_does_not_hold(datasets):
    lesson = read_lesson(asset("lessons/5-relevant.md"))
    (verdict,) = outcome(lesson, datasets["shapes"], n_irrelevant=0, epochs=1)
    assert (verdict.holds, verdict.figures) == (False, "not measured with these settings")


def test_a_control_reaches_the_runs_that_use_it_and_do_not_fix_it(digits):
    found = read_lesson(asset("lessons/4-graphs.md")).settings_for(digits, {"lam": 7.0, "k1": 9})
    assert {name: settings.lam for name, settings in found.items()} == {"mfa": 7, "heat": 7, "fda": 200}
    assert found["heat"].k1 == 9


def test_the_documented_example_works_from_the_users_folder(digits):
    folder = home_dir() / "lessons"
    folder.mkdir(parents=True)
    (folder / "10-mine.md").write_bytes(EXAMPLE.replace("\n", "\r\n").encode("utf-8-sig"))
    (folder / "7-broken.md").write_bytes(b"\xff\xfe")
    lessons, faults = find_lessons()
    assert list(lessons)[-2:] == ["9-both", "10-mine"]
    assert faults == ["The lesson 7-broken.md cannot be read. Save it as UTF-8 text."]
    assert all(verdict.holds for verdict in outcome(lessons["10-mine"], digits))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("+++\ntitle", "title", "between two lines"),
        ('title = "', "title = ", "not valid TOML.*line 2"),
        ("question =", "qestion =", "no 'qestion'"),
        ('dataset = "digits"', "dataset = 3", "needs dataset"),
        ('dataset = "digits"', 'dataset = "../mine.csv"', "no dataset"),
        ('"reconstructions"', '"movies"', "Choose the panels"),
        ("epochs = 30", "epoch = 30", "Did you mean epochs"),
        ("epochs = 30", "epochs = -1", "epochs must be"),
        ("[8, 20, 50, 100]", "[50]", "two values"),
        ("n_hidden = [", "momentum = [", "first value"),
        ('method = "rbm"', 'method = "svm"', "no method"),
        ('method = "rbm"', "", "needs a line"),
        ("n_hidden = 2", "seed = 2", "belongs in"),
        ('label = "2 units"', 'label = "many units"', "different labels"),
        ('"few.reconstruction_error"', '"few.beauty"', "RUN.MEASURE"),
        ("by = 0.01", 'by = "much"', "must be a number"),
    ],
)
def test_a_mistake_in_a_lesson_is_named(old, new, message):
    assert old in EXAMPLE
    with pytest.raises(InputError, match=message):
        parse_lesson("mine", EXAMPLE.replace(old, new))
