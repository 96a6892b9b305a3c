"""The one rule for the label −1, which scikit-learn gives to rows that have no label."""

from collections.abc import Iterable


def _as_number(label: object) -> float | None:
    try:
        return float(str(label))
    except ValueError:
        return None


def could_mark_unlabelled(classes: Iterable[object]) -> bool:
    """Whether −1, among these distinct labels, could mean "no label" as well as a class.

    It is plainly a class where only one other is left, or where another label is negative too.

    >>> [could_mark_unlabelled(each) for each in ([-1, 0, 1], ["cat", "dog", "-1"], [-1, 1], [-2, -1, 0, 1])]
    [True, True, False, False]
    """
    numbers = [_as_number(label) for label in classes]
    others = [number for number in numbers if number != -1]
    return 2 <= len(others) < len(numbers) and not any(number and number < 0 for number in others)
