from django.apps.registry import Apps
from django.db import migrations
from django.db.models import Q

KEPT_AS_LATERAL = "A lateral view is kept with its study and not measured."


def mark_lateral_versions(apps: Apps, schema_editor: object) -> None:
    versions = apps.get_model("measurements", "Measurement").objects
    of_laterals = Q(radiograph__view="lateral", status="unreadable")
    versions.filter(of_laterals | Q(message=KEPT_AS_LATERAL)).update(view="lateral")


class Migration(migrations.Migration):
    dependencies = [("measurements", "0007_views_and_rulers")]
    operations = [migrations.RunPython(mark_lateral_versions, migrations.RunPython.noop)]
