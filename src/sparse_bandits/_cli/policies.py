"""The commands that list and check policies."""

from typing import Any

import click

from sparse_bandits._engine import conformance
from sparse_bandits.policies._listing import descriptions
from sparse_bandits.policies._registry import policy


@click.command()
def policies() -> None:
    """List the policies, with their parameters and sources."""
    click.echo("\n\n".join(descriptions()))


@click.command()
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
