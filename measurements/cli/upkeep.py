"""Backing up, restoring and checking the store."""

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
        click.echo("After a restore, they may be the films added since the backup: add those again first.")
        click.echo("`cobbtrack verify --clear` deletes those that are over an hour old.")
    checked = list(damaged_originals())
    if faults := [f"{row}: {fault}" for row, fault in checked if fault]:
        raise click.ClickException(
            "\n".join([f"{len(faults)} of {len(checked)} originals are damaged. Take them from a backup.", *faults])
        )
    click.echo(f"All {len(checked)} originals match their hashes.")
