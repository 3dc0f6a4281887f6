from typing import Any

from django.db import migrations
from django.db.models import Q

KEPT_AS_LATERAL = "A lateral view is kept with its study and not measured."


def name_the_views(apps: Any, schema_editor: object) -> None:
    apps.get_model("measurements", "Radiograph").objects.filter(is_lateral=True).update(view="lateral")


def mark_lateral_versions(apps: Any, schema_editor: object) -> None:
    versions = apps.get_model("measurements", "Measurement").objects
    of_laterals = Q(radiograph__view="lateral", status="unreadable")
    versions.filter(of_laterals | Q(message=KEPT_AS_LATERAL)).update(view="lateral")
    # A film that was signed, and then found to be a lateral view, kept its frontal version as the current one.
    for film in apps.get_model("measurements", "Radiograph").objects.filter(view="lateral", current__view="frontal"):
        film.current = versions.filter(radiograph=film, view="lateral").order_by("version").last() or film.current
        film.save(update_fields=["current"])


class Migration(migrations.Migration):
    dependencies = [("measurements", "0003_following_a_patient")]
    operations = [
        migrations.RunPython(name_the_views, migrations.RunPython.noop),
        migrations.RunPython(mark_lateral_versions, migrations.RunPython.noop),
    ]
