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
    audit.viewed(audit.COMMAND_LINE, "the list of alerts", *(alert.patient_id for alert in live))
    table = Table("Priority", "Record number", "Reasons", "Why")
    for alert in live:
        table.add_row(alert.priority, alert.patient.mrn, ", ".join(alert.reasons), alert.sentence)
        if as_json:
            line = {name: getattr(alert, name) for name in ("priority", "reasons", "state", "sentence")}
            click.echo(json.dumps({"mrn": alert.patient.mrn, **line}))
    if not as_json:
        Console(markup=False, emoji=False).print(table if live else "No open alerts.")


def _text_encoding(context: click.Context, option: click.Parameter, name: str | None) -> str | None:
    try:
        "a".encode(name or "utf-8")
    except LookupError:
        raise click.BadParameter("Give one such as cp1250 (Central European) or cp1251 (Cyrillic).") from None
    return name


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--dates",
    type=click.Choice(["day-first", "month-first"]),
    help="How to read 03/04/2024, where the file does not show it.",
)
@click.option(
    "--encoding",
    callback=_text_encoding,
    help="Of a CSV file that is not in UTF-8, UTF-16 or Windows-1252, such as cp1250.",
)
@click.option("--dry-run", is_flag=True, help="Say what would be added, and add nothing.")
@open_site()
def import_history(file: Path, dates: Any, encoding: str | None, dry_run: bool) -> None:
    from cobbtrack.accounts import audit
    from measurements.services.alerts.evaluating import catch_up
    from measurements.services.records import history_import
    from measurements.services.records.importing.plan import Answers
    from measurements.spreadsheets.sheet import MAX_BYTES

    with file.open("rb") as opened:
        data = opened.read(MAX_BYTES + 1)
    step = history_import.plan_import if dry_run else history_import.import_history
    plan = step(data, Answers(dates, encoding), audit.COMMAND_LINE)
    if plan.named:
        audit.viewed(audit.COMMAND_LINE, "a name in the import's messages", *plan.named)
    if plan.errors:
        lines = ["Nothing was imported.", *plan.errors]
        if plan.needs_date_order:
            lines.append("Give it with --dates day-first or --dates month-first.")
        if plan.needs_encoding:
            lines.append("Give it with --encoding, such as cp1250 for Central Europe or cp1251 for Cyrillic.")
        raise click.ClickException("\n".join(lines))
    if plan.unusual_names and not encoding:
        plan.notes.append(
            f"Read as Windows-1252: {', '.join(plan.unusual_names)}. If that looks wrong, see --encoding."
        )
    for note in plan.notes:
        click.echo(note, err=True)
    if not dry_run:
        catch_up()
    click.echo(f"{'Would add' if dry_run else 'Added'} {plan.summary}.")
