"""Letting someone back in, from the server."""

import click

from measurements.cli.site import open_site


@click.command()
@click.argument("username")
@click.option("--remove-totp", is_flag=True, help="Also remove the account's second factor.")
@open_site()
def password_link(username: str, remove_totp: bool) -> None:
    from cobbtrack.accounts import audit, credentials
    from cobbtrack.accounts.models import User

    user = User.objects.filter(username__iexact=username, is_active=True).first()
    if user is None:
        raise click.ClickException("No active account has that username.")
    click.echo(credentials.new_link(user, audit.COMMAND_LINE, remove_totp))
