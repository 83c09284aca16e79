"""The policies in words, for `sparse-bandits policies`."""

from collections.abc import Iterator
from inspect import cleandoc

from sparse_bandits._digests import sources_of
from sparse_bandits.policies._loading import Code, shipped
from sparse_bandits.policies._registry import DEFAULT_INNER
from sparse_bandits.policies._rules import WRAPPER, cached_rule

TOLD = {"horizon": "the horizon", "good": "which arms are good"}


def descriptions() -> Iterator[str]:
    for name in sorted(shipped()):
        try:
            yield _description(Code(name))
        except ValueError as error:
            yield f"{name}\n    cannot be loaded: {error}"


def _description(code: Code) -> str:
    rule, (module,) = cached_rule(code, None), code.modules()
    settings = [f"inner={DEFAULT_INNER}"] if code.name == WRAPPER else []
    for key, field in rule.Parameters.model_fields.items():
        default = "the problem's" if field.default is None else field.default
        settings.append(f"{key} (required)" if field.is_required() else f"{key}={default}")
    lines = [
        " ".join(cleandoc(rule.__doc__ or "").partition("\n\n")[0].split()),
        f"parameters: {', '.join(settings) or 'none'}",
        *(f"is told {TOLD[need]}" for need in rule.NEEDS if need in TOLD),
        f"source: {sources_of(module).get(module, module)}",
    ]
    return "\n    ".join([code.name, *filter(None, lines)])
