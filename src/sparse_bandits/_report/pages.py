"""The frame of the report's pages. They load nothing from the network."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from sparse_bandits._files import write_atomically


def write_page(path: Path, template: str, **content: Any) -> None:
    environment = Environment(
        loader=PackageLoader("sparse_bandits._report"), autoescape=True, undefined=StrictUndefined
    )
    write_atomically(path, environment.get_template(template).render(content))
