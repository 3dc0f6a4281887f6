"""An event's values can be erased with their patient, but never rewritten."""

from typing import Any

from django.db import migrations

TRIGGERS = {
    "sqlite": "CREATE TRIGGER audit_values_no_update BEFORE UPDATE ON accounts_auditvalues "
    "BEGIN SELECT RAISE(ABORT, 'The audit trail is append-only.'); END",
    "postgresql": "CREATE TRIGGER audit_values_no_update BEFORE UPDATE ON accounts_auditvalues "
    "FOR EACH ROW EXECUTE FUNCTION audit_refuse()",
}


def forwards(apps: Any, schema_editor: Any) -> None:
    schema_editor.execute(TRIGGERS[schema_editor.connection.vendor])


class Migration(migrations.Migration):
    dependencies = [("accounts", "0004_sign_on")]
    operations = [migrations.RunPython(forwards)]
