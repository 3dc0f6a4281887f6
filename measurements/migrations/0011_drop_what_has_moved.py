from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("measurements", "0010_owe_past_scales"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="radiograph",
            name="is_lateral",
        ),
        migrations.RemoveIndex(
            model_name="delivery",
            name="measurement_state_afec3e_idx",
        ),
        migrations.RemoveField(
            model_name="delivery",
            name="due_at",
        ),
        migrations.RemoveIndex(
            model_name="radiograph",
            name="measurement_job_5b9075_idx",
        ),
        migrations.RemoveField(
            model_name="arrival",
            name="is_lateral",
        ),
        migrations.RemoveField(
            model_name="arrival",
            name="is_thumbnail_tried",
        ),
        migrations.RemoveField(
            model_name="radiograph",
            name="attempts",
        ),
        migrations.RemoveField(
            model_name="radiograph",
            name="lease_until",
        ),
        migrations.RemoveField(
            model_name="radiograph",
            name="queued_at",
        ),
        migrations.RemoveField(
            model_name="arrival",
            name="held_because",
        ),
        migrations.RemoveField(
            model_name="patient",
            name="summary",
        ),
        migrations.RemoveField(
            model_name="radiograph",
            name="header_hint",
        ),
    ]
