"""The command that checks stored results."""

import secrets
from pathlib import Path

import click


@click.command()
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
