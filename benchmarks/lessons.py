"""How often each lesson's claims hold: python -m benchmarks.lessons [SEEDS] [LESSON.SETTING ...].

With such as 6-decay.weight_decay, it gives instead each run's accuracy at every stop of that slider.
"""

import argparse
from typing import Any

from rbmcore import load_dataset
from rbmcore.lessons.lesson import Lesson, find_lessons
from rbmcore.live.frame import Frame
from rbmcore.training.run import Run


def last_frames(lesson: Lesson, **chosen: Any) -> list[Frame]:
    data = load_dataset(lesson.dataset)
    runs = [Run(data, settings) for settings in lesson.settings_for(data, chosen).values()]
    runs[0].measure()
    for run in runs:
        run.train(measure=False).measure()
    return [Frame.of(run) for run in runs]


def claims(lesson: Lesson, seeds: int) -> None:
    outcomes = [lesson.judge(last_frames(lesson, seed=seed)) for seed in range(seeds)]
    for verdicts in zip(*outcomes, strict=True):
        first, held = verdicts[0], sum(verdict.holds for verdict in verdicts)
        print(f"| {lesson.name} | {first.says} | {first.figures} | {held} of {seeds} |", flush=True)


def slider(lesson: Lesson, name: str, seeds: int) -> None:
    for value in lesson.controls[name]:
        found = [last_frames(lesson, seed=seed, **{name: value}) for seed in range(seeds)]
        for entry, runs in zip(lesson.runs.values(), zip(*found, strict=True), strict=True):
            scores = " ".join(f"{100 * frame.history[-1]['accuracy']:.1f}" for frame in runs)
            print(f"{name} {value:g}, {entry.label}: {scores}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", nargs="?", type=int, default=5)
    parser.add_argument("sliders", nargs="*")
    arguments, lessons = parser.parse_args(), find_lessons()[0]
    for name, _, setting in (one.rpartition(".") for one in arguments.sliders):
        slider(lessons[name], setting, arguments.seeds)
    if not arguments.sliders:
        print("| Lesson | Claim | Seed 0 | Seeds that hold |\n|---|---|---|---|")
        for lesson in lessons.values():
            claims(lesson, arguments.seeds)
