"""`rbmcore lessons export`, and the lessons' text as HTML."""

import re

import pytest

from benchmarks.lessons import last_frames
from rbmcore.lessons.lesson import find_lessons
from rbmcore.offline.prose import to_html
from tests.offline_pages import LESSON, Recorded, write_lesson


def test_each_value_of_each_control_is_recorded_to_the_lessons_own_verdict(cli, tmp_path):
    write_lesson("9-tiny")
    site = tmp_path / "new" / "site"
    assert cli("lessons", "export", site, "--lesson", "9-tiny").status == 0
    assert sorted(path.name for path in site.iterdir()) == ["9-tiny.html", "index.html"]
    page, lesson = (site / "9-tiny.html").read_text("utf-8"), find_lessons()[0]["9-tiny"]
    takes = {"": {}, "lam:5": {"lam": 5}, "n_hidden:4": {"n_hidden": 4}}
    assert re.findall('data-take="(.*?)"', page) == [*takes]
    for take, chosen in takes.items():
        first, last = (Recorded(page, take).frame(stop)["status"]["verdicts"][0] for stop in (0, -1))
        assert first["holds"] is None
        assert last["figures"].startswith(lesson.judge(last_frames(lesson, **chosen))[0].figures)


def test_only_an_earlier_export_is_replaced(cli, tmp_path):
    write_lesson("9-tiny", re.sub("controls = .*", "", LESSON).replace("epochs = 3", "epochs = 1"))
    command = ("lessons", "export", tmp_path, "--lesson", "9-tiny")
    assert cli(*command).status == cli(*command).status == 0
    (tmp_path / "index.html").write_text("My home page")
    assert "not an exported page" in cli(*command).err
    assert (tmp_path / "index.html").read_text() == "My home page"


@pytest.mark.parametrize(
    ("name", "source", "asked", "message"),
    [
        ("9-tiny", LESSON, "nine", "There is no lesson 'nine'"),
        ("index", LESSON, "index", "Rename its file"),
        ("9-tiny", LESSON + r"$\left( x^$", "9-tiny", "In the lesson 9-tiny.md: The equation"),
    ],
    ids=["unknown", "index", "equation"],
)
def test_a_fault_is_named_before_anything_is_written(cli, tmp_path, name, source, asked, message):
    write_lesson(name, source)
    outcome = cli("lessons", "export", tmp_path / "site", "--lesson", asked)
    assert outcome.status == 2 and message in outcome.err and not (tmp_path / "site").exists()


def test_every_bundled_equation_becomes_mathml():
    for lesson in find_lessons()[0].values():
        page = to_html(f"{lesson.text}\n\n{lesson.look_for}")
        assert page.count('display="block"') == (lesson.text + lesson.look_for).count("$$") // 2, lesson.name
        assert not {"$", "\\"} & {*page}, lesson.name


def test_markup_in_a_lesson_stays_text():
    page = to_html(r"<script>1</script> $a < b \text{<img>}$ [x](javascript:1) $\href{javascript:1}{y}$")
    assert not re.search("<script|<img|href=", page) and "<mo>&lt;</mo>" in page
