from typing import Any

from django.db import migrations


def owe_evaluations(apps: Any, schema_editor: Any) -> None:
    """An evaluation writes each patient's rows for the lists afresh."""
    apps.get_model("measurements", "WorkItem").objects.all().delete()
    apps.get_model("measurements", "Patient").objects.update(evaluated_on=None)


class Migration(migrations.Migration):
    dependencies = [("measurements", "0011_one_row_for_each_patient")]

    operations = [migrations.RunPython(owe_evaluations, migrations.RunPython.noop)]
