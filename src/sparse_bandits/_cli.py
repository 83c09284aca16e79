"""The `sparse-bandits` command."""

import secrets
from pathlib import Path
from typing import Any

import click

from sparse_bandits._engine import conformance
from sparse_bandits.policies._listing import descriptions
from sparse_bandits.policies._registry import policy


@click.group()
def main() -> None:
    """A replication of "Sparse Stochastic Bandits" (Kwon, Perchet and Vernade, COLT 2017)."""


@main.command()
@click.argument(
    "directory", metavar="[DIR]", type=click.Path(exists=True, path_type=Path), default="."
)
@click.option("--all", "every_run", is_flag=True, help="Replay every run, not a sample.")
@click.option(
    "--sample", type=click.IntRange(1), default=30, show_default=True, help="Runs to replay."
)
@click.option("--seed", type=click.IntRange(0), help="Draws the sample; new each time by default.")
@click.option("--claim", metavar="ID", help="Check only what this claim rests on, and show it.")
@click.option(
    "--run-policy-files", is_flag=True, help="Replay policies from files too, running their code."
)
def verify(
    directory: Path,
    every_run: bool,
    sample: int,
    seed: int | None,
    claim: str | None,
    run_policy_files: bool,
) -> None:
    """Check the results of the workflow that ran in DIR, by default this folder.

    Checks every checksum, recomputes the tables from the shards, and replays runs, both leaping and
    stepping. Changes nothing. Exits with 1, naming the files, if anything disagrees.
    """
    from sparse_bandits._verify.verification import Verification  # pandas is slow to import

    try:
        verification = Verification(directory, claim, click.echo)
        drawn_with = secrets.randbelow(10**6) if seed is None else seed
        verification.run(None if every_run else sample, drawn_with, run_policy_files)
    except (ValueError, OSError) as error:
        raise click.ClickException(str(error)) from None
    if verification.faults:
        hint = " The results come from other code, which may be why." * bool(
            verification.other_code
        )
        raise click.ClickException(f"not verified: {verification.faults[0]}.{hint}")
    click.echo("Verified, though made by other code." if verification.other_code else "Verified.")


@main.command()
def policies() -> None:
    """List the policies, with their parameters and sources."""
    click.echo("\n\n".join(descriptions()))


@main.command()
@click.argument("name", metavar="NAME_OR_FILE")
@click.argument("settings", metavar="[PARAMETER=VALUE]...", nargs=-1)
@click.option("--interpreted", is_flag=True, help="Check it as plain Python, without compiling.")
def check_policy(name: str, settings: tuple[str, ...], interpreted: bool) -> None:
    """Run the checks that any policy should pass. Exits with 1 if one fails."""
    if malformed := [setting for setting in settings if "=" not in setting]:
        raise click.UsageError(f"write a parameter as in c=2, not {malformed[0]!r}")
    parameters: dict[str, Any] = dict(setting.split("=", 1) for setting in settings)
    parameters["interpreted"] = interpreted or str(parameters.get("interpreted")).lower() == "true"
    try:
        checked = policy(name, **parameters)
    except (ValueError, TypeError) as error:
        raise click.ClickException(str(error)) from None
    failures = 0
    for check, status, reason in conformance.check_policy(checked):
        click.echo(f"{status:8}{check}{': ' if reason else ''}{reason}")
        failures += status == conformance.FAILED
    if failures:
        raise click.ClickException(f"{checked} fails {failures} of the checks")
    click.echo(f"{checked} passes.")
