from django.apps.registry import Apps
from django.db import migrations


def owe_scales(apps: Apps, schema_editor: object) -> None:
    """The film store may be slow or down, so the worker reads the headers, the newest film's first."""
    job = apps.get_model("measurements", "Job")
    films = apps.get_model("measurements", "Radiograph").objects.filter(file_format="DICOM", current__isnull=False)
    film_ids = films.order_by("-study__acquired_on").values_list("pk", flat=True)
    job.objects.bulk_create([job(kind="read_scale", subject=film_id) for film_id in film_ids], batch_size=500)


class Migration(migrations.Migration):
    dependencies = [("measurements", "0009_evaluate_again")]
    operations = [migrations.RunPython(owe_scales, migrations.RunPython.noop)]
