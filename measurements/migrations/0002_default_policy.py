from typing import Any

from django.db import migrations

DEFAULTS = {
    "mild_deg": 10,
    "moderate_deg": 25,
    "severe_deg": 40,
    "very_severe_deg": 50,
    "progression_deg": 6,
    "definite_progression_deg": 10,
    "post_op_deg_per_year": 10,
    "reversal_deg": 10,
}


def forwards(apps: Any, schema_editor: Any) -> None:
    apps.get_model("measurements", "PolicyVersion").objects.create(values=DEFAULTS)


class Migration(migrations.Migration):
    dependencies = [("measurements", "0001_initial")]
    operations = [migrations.RunPython(forwards)]
