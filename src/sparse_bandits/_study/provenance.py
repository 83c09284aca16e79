"""What is installed: the digest of this package's source, and the versions that it runs on."""

from importlib.metadata import version
from platform import python_version

from sparse_bandits._digests import PACKAGE, digest, file_digest

PACKAGES = (
    *("numba", "llvmlite", "numpy", "scipy", "pandas", "matplotlib"),
    *("jinja2", "latex2mathml", "nbconvert", "papermill", "snakemake"),
)
TEMPLATES = "_report/templates/*.html"


def source_digest() -> str:
    return digest(digests("**/*.py"), digests(TEMPLATES))


def digests(pattern: str) -> dict[str, str]:
    paths = PACKAGE.glob(pattern)
    return {path.relative_to(PACKAGE).as_posix(): file_digest(path) for path in paths}


def versions() -> dict[str, str]:
    return {"python": python_version()} | {name: version(name) for name in PACKAGES}
