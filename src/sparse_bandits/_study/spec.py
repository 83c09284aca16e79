"""What a study file may say. It also gives the JSON Schema; docs/studies.md is the reference."""

from typing import Annotated, Any, Self, TypeVar

from pydantic import BeforeValidator, ConfigDict, Field, GetPydanticSchema, model_validator
from pydantic.json_schema import GenerateJsonSchema

from sparse_bandits import _model
from sparse_bandits._engine.simulation import MAX_DECISIONS
from sparse_bandits._model import Model

TWO_LEVEL_KEYS = ("d", "s", "best", "gap")
PROBLEM_KINDS = (TWO_LEVEL_KEYS, ("means",), ("means_file",))
# Many YAML readers take 1e6 or 1_000 for text.
NUMBER_AS_TEXT = {"type": "string", "pattern": r"^[-+]?(\d[\d_]*\.?\d*|\.\d+)([eE][-+]?\d+)?$"}


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _only_value(value: object) -> object:
    return value[0] if isinstance(value, list) and len(value) == 1 else value


def _also(other: Any) -> GetPydanticSchema:
    """Tells the JSON Schema of a second form, `other(schema)`, that a validator accepts."""

    def either(core: Any, handler: Any) -> dict[str, Any]:
        schema = handler(core)
        return {"anyOf": [other(schema), schema]}

    return GetPydanticSchema(get_pydantic_json_schema=either)


T = TypeVar("T")
Axis = Annotated[
    list[T], Field(min_length=1), BeforeValidator(as_list), _also(lambda axis: axis["items"])
]
Single = Annotated[
    T,
    BeforeValidator(_only_value),
    _also(lambda one: {"type": "array", "items": one, "minItems": 1, "maxItems": 1}),
]
Whole = Annotated[_model.Whole, _also(lambda _: NUMBER_AS_TEXT)]
Number = Annotated[_model.Number, _also(lambda _: NUMBER_AS_TEXT)]
Label = Annotated[str, Field(min_length=1, max_length=200), _also(lambda _: {"type": "number"})]


class ProblemGrid(Model):
    """Give all of d, s, best and gap, or means alone, or means_file alone."""

    model_config = ConfigDict(
        json_schema_extra={"oneOf": [{"required": list(keys)} for keys in PROBLEM_KINDS]}
    )

    d: Axis[Whole] | None = Field(None, description="The number of arms")
    s: Axis[Whole] | None = Field(None, description="The number of good arms, at most d")
    best: Axis[Number] | None = Field(None, description="The mean of the best arm")
    gap: Axis[Number] | None = Field(None, description="The other good arms' gap, less than best")
    means: Axis[Number] | None = Field(None, description="The means of one problem")
    means_file: Axis[str] | None = Field(None, description="A CSV file with a column `mean`")
    sigma: Axis[Number] = Field([0.5], description="The standard deviation of a reward")
    threshold: Axis[Number] = Field([0.0], description="An arm is good if its mean is above this")
    family: Axis[str] = Field(["gaussian"], description="gaussian, bernoulli or poisson")

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        given = tuple(key for keys in PROBLEM_KINDS for key in keys if getattr(self, key))
        if given not in PROBLEM_KINDS:
            raise ValueError(
                "give all of d, s, best and gap, or means alone, or means_file alone; "
                f"found {', '.join(given) or 'none of them'}"
            )
        return self


class PolicyGrid(Model):
    """Any further key is one of the policy's parameters, which the policy itself validates."""

    model_config = ConfigDict(extra="allow")

    name: Axis[str] = Field(description="A shipped policy, or the path of a .py file")
    horizon: Axis[Whole] | None = Field(None, description="In place of the study's")
    label: Single[Label] | None = Field(None, description="Its name in tables and figures")

    @model_validator(mode="before")
    @classmethod
    def _bare_name(cls, data: Any) -> Any:
        return {"name": data} if isinstance(data, str) else data


PolicyEntry = Annotated[PolicyGrid, _also(lambda _: {"type": "string"})]


class StudySpec(Model):
    """A list of values is a grid axis, except under means. Paths start from the study file."""

    model_config = ConfigDict(title="A sparse-bandits study")

    problems: Axis[ProblemGrid] = Field(description="A grid of problems, or a union of grids")
    policies: Axis[PolicyEntry] = Field(description="Each plays every problem")
    horizon: Axis[Whole] = Field(description="Rounds in a run")
    runs: Single[Whole] = Field(100, description="Independent runs of each cell")
    seed: Axis[Whole] = Field([0], description="Fixes the rewards, which policies share")
    max_decisions: Single[Whole] = Field(MAX_DECISIONS, description="The budget of one run")
    audit: Single[Label] | None = Field(None, description="A role in the audit of the paper")


def json_schema() -> dict[str, Any]:
    return {"$schema": GenerateJsonSchema.schema_dialect} | StudySpec.model_json_schema()
