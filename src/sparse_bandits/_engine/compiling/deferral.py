"""This module makes numba optimise an inner function only as a part of its caller.

By default numba optimises each function, with all that it calls, and makes machine code of it. For
calls nested as deeply as the engine's, it would repeat most of that work many times.
"""

# mypy: allow-untyped-calls

from types import SimpleNamespace
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class DeferringCompiler(Compiler):
    """Pass this as `pipeline_class`. The function then cannot print or use Python objects."""

    def compile_extra(self, func: Any) -> Any:
        self.state.library = _Unoptimised(self.state.targetctx.codegen(), func.__qualname__)
        return super().compile_extra(func)


class _Unoptimised(JITCodeLibrary):
    @property
    def codegen(self) -> Any:
        """Ignore the function's Python environment, which only machine code could hold."""
        return SimpleNamespace(set_env=lambda name, environment: None)

    def _optimize_functions(self, ll_module: Any) -> None:
        ll_module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
