"""This module changes when numba optimises, and holds every use of its private methods.

By default numba optimises each function, with all that it calls, and makes machine code of it. For
calls nested as deeply as the engine's, it would repeat most of that work many times.
"""

# mypy: allow-untyped-calls

from types import SimpleNamespace
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

# This marks the name of each function that is inlined into the build for long work.
INLINED = "_of_the_engine"
# These passes serve features of Python that the engine does not use.
UNUSED = {
    *("WithLifting", "InlineClosureLikes", "MakeFunctionToJitFunction", "InlineInlinables"),
    *("FindLiterallyCalls", "LiteralUnroll", "LiteralPropagationSubPipelinePass"),
    *("InlineOverloads", "NopythonRewrites", "DumpParforDiagnostics", "RewriteDynamicRaises"),
}


class _Library(JITCodeLibrary):
    def add_linking_library(self, library: Any) -> None:
        """List each callee after all its callers, since LLVM links only what is already called."""
        added = [library, *(library._linking_libraries if type(library) is _Unlinked else ())]
        kept = [other for other in self._linking_libraries if other not in added]
        self._linking_libraries: list[Any] = kept + added

    def _optimize_functions(self, ll_module: Any) -> None:
        ll_module.data_layout = self._codegen._data_layout


class _Unoptimised(_Library):
    @property
    def codegen(self) -> Any:
        """Ignore the function's Python environment, which only machine code could hold."""
        return SimpleNamespace(set_env=lambda name, environment: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _Unlinked(_Unoptimised):
    def finalize(self) -> None:
        self._finalized = True


class _Stored(_Library):
    def _finalize_final_module(self) -> None:
        """Hide the callees. Their names are unique only within the process that compiled them, and
        a process that loads two functions of one name would call the first for both."""
        for function in self._final_module.functions:
            if function.linkage.name == "linkonce_odr":
                function.linkage = "internal"
        super()._finalize_final_module()


class _Light(_Stored):
    def _optimize_final_module(self) -> None:
        manager, builder = self._codegen._module_pass_manager(opt=1, loop_vectorize=False)
        manager.run(self._final_module, builder)


class _Inlined(_Stored):
    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if INLINED in function.name and function.linkage.name != "external":
                function.add_function_attribute("alwaysinline")
        super()._optimize_final_module()


class PolicyCompiler(Compiler):
    """This compiles as numba would, so a policy may do all that numba allows."""

    library_class: type[_Library] = _Library

    def compile_extra(self, func: Any) -> Any:
        self.state.library = self.library_class(self.state.targetctx.codegen(), func.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(func)


class DeferringCompiler(PolicyCompiler):
    """This leaves a function to be optimised as a part of its caller. It then cannot print."""

    library_class: type[_Library] = _Unoptimised


class EngineCompiler(DeferringCompiler):
    """This also leaves out the function's callees, which only the compilers here can link."""

    library_class: type[_Library] = _Unlinked

    def define_pipelines(self) -> Any:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [step for step in pipeline.passes if step[0].__name__ not in UNUSED]
        pipeline.finalize()
        return [pipeline]


class LightCompiler(EngineCompiler):
    """This optimises a function and all that it calls, but only a little."""

    library_class = _Light


class InliningCompiler(EngineCompiler):
    """This inlines the whole engine, and optimises fully."""

    library_class = _Inlined


COMPILERS = {"engine": EngineCompiler, "family": DeferringCompiler, "policy": PolicyCompiler}
