"""What a study file may say. docs/studies.md is the reference."""

from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

from pydantic import BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from sparse_bandits._checks import first_fault
from sparse_bandits._engine.simulation import MAX_DECISIONS
from sparse_bandits._model import Model, Number, Whole

MAX_STUDY_BYTES = 10**6
TWO_LEVEL_KEYS = ("d", "s", "best", "gap")


def as_list(value: object) -> object:
    return value if isinstance(value, list) else [value]


def _only_value(value: object) -> object:
    return value[0] if isinstance(value, list) and len(value) == 1 else value


T = TypeVar("T")
Axis = Annotated[list[T], Field(min_length=1), BeforeValidator(as_list)]
Single = Annotated[T, BeforeValidator(_only_value)]
Label = Annotated[str, Field(min_length=1, max_length=200)]


class ProblemGrid(Model):
    d: Axis[Whole] | None = None
    s: Axis[Whole] | None = None
    best: Axis[Number] | None = None
    gap: Axis[Number] | None = None
    means: Axis[Number] | None = None
    means_file: Axis[str] | None = None
    sigma: Axis[Number] = Field([0.5])
    threshold: Axis[Number] = Field([0.0])
    family: Axis[str] = Field(["gaussian"])

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        kinds = (*TWO_LEVEL_KEYS, "means", "means_file")
        given = tuple(key for key in kinds if getattr(self, key) is not None)
        if given not in (TWO_LEVEL_KEYS, ("means",), ("means_file",)):
            raise ValueError(
                "give all of d, s, best and gap, or means alone, or means_file alone; "
                f"found {', '.join(given) or 'none of them'}"
            )
        return self


class PolicyGrid(Model):
    """Any further key is one of the policy's parameters, which the policy itself validates."""

    model_config = ConfigDict(extra="allow")

    name: Axis[str]
    horizon: Axis[Whole] | None = None
    label: Single[Label] | None = None

    @model_validator(mode="before")
    @classmethod
    def _bare_name(cls, data: Any) -> Any:
        return {"name": data} if isinstance(data, str) else data


class StudySpec(Model):
    problems: Axis[ProblemGrid]
    policies: Axis[PolicyGrid]
    horizon: Axis[Whole]
    runs: Single[Whole] = 100
    seed: Axis[Whole] = Field([0])
    max_decisions: Single[Whole] = MAX_DECISIONS
    audit: Single[Label] | None = None


def read_text(path: Path, most_bytes: int) -> str:
    try:
        if path.stat().st_size > most_bytes:
            raise ValueError(f"the file is larger than the limit of {most_bytes:,} bytes")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise ValueError(f"cannot read the file: {error.strerror}") from None
    except UnicodeDecodeError:
        raise ValueError("the file is not UTF-8 text; save it as UTF-8") from None


def read_spec(path: Path) -> StudySpec:
    text = read_text(path, MAX_STUDY_BYTES)
    try:
        return StudySpec.model_validate(YAML(typ="safe", pure=True).load(text))
    except ValidationError as error:
        raise ValueError(first_fault(error)) from None
    except MarkedYAMLError as error:
        raise ValueError(f"line {error.problem_mark.line + 1}: {error.problem}") from None
    except YAMLError as error:
        raise ValueError(str(error).splitlines()[0]) from None
    except RecursionError:
        raise ValueError("lists or mappings are nested too deeply") from None
