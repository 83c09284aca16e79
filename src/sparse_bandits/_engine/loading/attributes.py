"""Which attributes a policy's code reads, and so what it must be told."""

from dis import get_instructions
from functools import cache
from types import FunctionType

from sparse_bandits._common.digests import is_policy_module, nested_code, read_by
from sparse_bandits._engine.loading.definition import Definition
from sparse_bandits.contract import allocation


@cache
def attributes_read(definition: Definition) -> frozenset[str]:
    """By its functions, and by those of any policy's that they reach."""
    waiting, functions = list(vars(definition).values()), set()
    while waiting:
        value = waiting.pop()
        if isinstance(value, list | tuple):
            waiting += value
        elif value is allocation:  # it reads s and the threshold on the policy's behalf
            functions.add(value)
        elif isinstance(value, FunctionType) and is_policy_module(value.__module__):
            waiting += [] if value in functions else read_by(value)
            functions.add(value)
    codes = (code for function in functions for code in nested_code(function.__code__))
    steps = (step for code in codes for step in get_instructions(code))
    return frozenset(step.argval for step in steps if step.opname == "LOAD_ATTR")
