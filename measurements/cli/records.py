"""Commands on the clinic's records."""

import json
from pathlib import Path
from typing import Any

import click
from rich.console import Console
from rich.table import Table

from measurements.cli.site import open_site


@click.command()
@click.option("--json", "as_json", is_flag=True, help="One line for each alert.")
@open_site()
def alerts(as_json: bool) -> None:
    from cobbtrack.accounts import audit
    from measurements.models import Alert
    from measurements.services.alerts.evaluating import catch_up

    catch_up()
    live = list(Alert.objects.live().select_related("patient").order_by("priority", "created_at"))
    audit.viewed(audit.COMMAND_LINE, "alert list", *(alert.patient_id for alert in live))
    table = Table("Priority", "Record number", "Reasons", "Why")
    for alert in live:
        table.add_row(alert.priority, alert.patient.mrn, ", ".join(alert.reasons), alert.sentence)
        if as_json:
            line = {name: getattr(alert, name) for name in ("priority", "reasons", "state", "sentence")}
            click.echo(json.dumps({"mrn": alert.patient.mrn, **line}))
    if not as_json:
        Console(markup=False, emoji=False).print(table if live else "No open alerts.")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--dates",
    type=click.Choice(["day-first", "month-first"]),
    help="How to read 03/04/2024, where the file does not show it.",
)
@click.option("--dry-run", is_flag=True, help="Say what would be added, and add nothing.")
@open_site()
def import_history(file: Path, dates: Any, dry_run: bool) -> None:
    from cobbtrack.accounts.audit import COMMAND_LINE
    from measurements.exchange.sheet import MAX_BYTES
    from measurements.services.alerts.evaluating import catch_up
    from measurements.services.records import history_import

    with file.open("rb") as opened:
        data = opened.read(MAX_BYTES + 1)
    plan = (
        history_import.plan_import(data, dates) if dry_run else history_import.import_history(data, dates, COMMAND_LINE)
    )
    if plan.errors:
        raise click.ClickException("\n".join(["Nothing was imported.", *plan.errors]))
    catch_up()
    click.echo(f"{'Would add' if dry_run else 'Added'} {plan.summary}.")
