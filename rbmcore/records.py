"""Reading stored JSON records: pydantic checks each against the annotations of its type."""

import json
from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, TypeVar

from pydantic import Field, TypeAdapter

from rbmcore.errors import InputError

T = TypeVar("T")
Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Moment = Annotated[Amount, Field(lt=2**34)]
"""Seconds since 1970, within what every platform's calendar can show."""
FAULTS = (OSError, ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RuntimeError)
"""What reading damaged work can raise."""


class NewerFormatError(InputError):
    pass


_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def validated(kind: type[T], fields: Any) -> T:
    return _adapter(kind).validate_python(fields)


def check_format(found: int, newest: int, subject: str) -> None:
    """Refuse what was stored in a later format than the `newest` that this release reads."""
    if found > newest:
        raise NewerFormatError(f"{subject} was saved by a newer RBM Lab. Upgrade to open it.")


def read_record(kind: type[T], content: bytes, version: int, subject: str, **known: Any) -> T:
    """The record in `content`, with the `known` fields. Raises one of FAULTS if it is damaged."""
    fields = json.loads(content)
    check_format(fields.pop("format", 1), version, subject)
    return validated(kind, fields | known)


def unreadable(subject: str, error: Exception | None, advice: str) -> InputError:
    """Why stored work did not open. Only what is missing or malformed is called damaged."""
    if isinstance(error, NewerFormatError):
        return error
    if isinstance(error, OSError) and not isinstance(error, FileNotFoundError):
        return InputError(f"{subject} cannot be read: {error.strerror or error}. Check its permissions.")
    return InputError(f"{subject} is damaged. {advice}")
