"""Commands for whoever runs the server."""

from pathlib import Path

import click

from measurements.cli.site import open_site


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@open_site()
def backup(file: Path) -> None:
    from measurements.services.records.backup import back_up

    if missing := back_up(file):
        raise click.ClickException(
            "\n".join([f"Wrote {file}, but without these files, which the film store has lost:", *missing])
        )
    click.echo(f"Wrote {file}. It holds every record and film, unencrypted.")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@open_site()
def restore(file: Path) -> None:
    from measurements.services.records import backup

    try:
        backup.restore(file)
    except OSError as error:
        raise click.ClickException(f"Nothing was restored: {error.strerror}.") from error
    click.echo("Restored. Check it with `cobbtrack verify`.")


@click.command()
@click.option("--clear", is_flag=True, help="Delete the files over an hour old that no record refers to.")
@open_site()
def verify(clear: bool) -> None:
    from measurements.services.records import leftovers
    from measurements.services.records.stored_files import damaged_originals

    if clear:
        for leftover in leftovers.abandoned(leftovers.orphans() + leftovers.temporary_files()):
            leftover.delete()
            click.echo(f"Deleted {leftover}.")
    if left := leftovers.orphans() + leftovers.temporary_files():
        click.echo("No record refers to these files, which may name a patient. They are left over, or still arriving:")
        click.echo("\n".join(map(str, left)))
        click.echo("`cobbtrack verify --clear` deletes those that are over an hour old.")
    checked = list(damaged_originals())
    if faults := [f"{row}: {fault}" for row, fault in checked if fault]:
        raise click.ClickException(
            "\n".join([f"{len(faults)} of {len(checked)} originals are damaged. Take them from a backup.", *faults])
        )
    click.echo(f"All {len(checked)} originals match their hashes.")


@click.command()
@click.argument("username")
@click.option("--remove-totp", is_flag=True, help="Also remove the account's second factor.")
@open_site()
def password_link(username: str, remove_totp: bool) -> None:
    from allauth.mfa.models import Authenticator

    from cobbtrack.accounts import audit, links
    from cobbtrack.accounts.models import User

    user = User.objects.filter(username__iexact=username, is_active=True).first()
    if user is None:
        raise click.ClickException("No active account has that username.")
    if remove_totp:
        Authenticator.objects.filter(user=user).delete()
    audit.changed(audit.COMMAND_LINE, f"reset the sign-in of {user.username}")
    click.echo(links.password_link(user))


@click.command()
@click.argument("role", type=click.Choice(["worker", "scheduler"]))
@open_site()
def alive(role: str) -> None:
    from measurements.services.background.status import is_alive

    if not is_alive(role, on_this_host=True):
        raise click.ClickException(f"No {role} on this host has reported in the last minute.")
