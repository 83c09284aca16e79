"""Reads a study file, within the stated limits, with one clear sentence if that fails."""

from pathlib import Path

from pydantic import ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from sparse_bandits._checks import first_fault
from sparse_bandits._study.spec import StudySpec

MAX_STUDY_BYTES = 10**6
MAX_NESTING = 20
MAX_VALUES = 10**7  # with aliases written out
TOO_DEEP = f"lists or mappings are nested too deeply; the limit is {MAX_NESTING} levels"
# They look like a space, and YAML does not take them for one.
FALSE_SPACES = {"\t": "a tab", "\xa0": "a non-breaking space"}


def read_text(path: Path, most_bytes: int, errors: str = "strict") -> str:
    try:
        if path.stat().st_size > most_bytes:
            raise ValueError(f"the file is larger than the limit of {most_bytes:,} bytes")
        return path.read_text(encoding="utf-8-sig", errors=errors)
    except OSError as error:
        raise ValueError(f"cannot read the file: {error.strerror}") from None
    except UnicodeDecodeError:
        raise ValueError("the file is not UTF-8 text; save it as UTF-8") from None


def read_spec(path: Path) -> StudySpec:
    text = read_text(path, MAX_STUDY_BYTES)
    yaml = YAML(typ="safe", pure=True)
    try:
        content = yaml.load(text)
        if _count_values(content, MAX_NESTING, {}) > MAX_VALUES:
            raise ValueError(
                f"with its aliases the file is over the limit of {MAX_VALUES:,} values"
            )
        return StudySpec.model_validate(content)
    except ValidationError as error:
        raise ValueError(first_fault(error)) from None
    except MarkedYAMLError as error:
        raise ValueError(_syntax_fault(error, text.split("\n"))) from None
    except YAMLError as error:
        raise ValueError(str(error).splitlines()[0]) from None
    except RecursionError:
        raise ValueError(TOO_DEEP) from None


def _count_values(value: object, levels: int, counted: dict[int, int]) -> int:
    if not isinstance(value, dict | list):
        return 1
    if levels == 0:
        raise ValueError(TOO_DEEP)
    if id(value) not in counted:
        inside = value.values() if isinstance(value, dict) else value
        counted[id(value)] = sum(_count_values(item, levels - 1, counted) for item in inside)
    return counted[id(value)]


def _syntax_fault(error: MarkedYAMLError, lines: list[str]) -> str:
    last = error.problem_mark.line
    first = error.context_mark.line if error.context_mark else last
    for number, line in enumerate(lines[first : last + 1], first + 1):
        for character, name in FALSE_SPACES.items():
            if character in line and "duplicate" not in error.problem:
                return f"line {number} has {name}, where YAML needs spaces ({error.problem})"
    return f"line {last + 1}: {error.problem}"
