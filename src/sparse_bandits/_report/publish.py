"""The last job: copies what was built to the names that people use."""

from pathlib import Path

from sparse_bandits._files import write_if_changed


def main(out: Path, copies: dict[str, str]) -> None:
    for target, built in copies.items():
        write_if_changed(Path(target), Path(built).read_bytes())
