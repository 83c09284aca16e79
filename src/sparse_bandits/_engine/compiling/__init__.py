"""This package binds the engine to one policy and one family of rewards, and compiles the result.

`linker` does the binding, which is all that an interpreted run needs. `compiler` calls numba, with
the extensions in `deferral` and `references` to save time. `messages` shortens numba's errors.
"""
