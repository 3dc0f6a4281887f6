from typing import Any

import django.core.validators
from django.db import migrations, models


def name_the_views(apps: Any, schema_editor: Any) -> None:
    apps.get_model("measurements", "Radiograph").objects.filter(is_lateral=True).update(view="lateral")


class Migration(migrations.Migration):
    dependencies = [
        ("measurements", "0002_default_policy"),
    ]

    operations = [
        migrations.AddField(
            model_name="growth",
            name="brace_worn_hours",
            field=models.FloatField(
                blank=True,
                null=True,
                validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(24)],
                verbose_name="brace worn (hours a day)",
            ),
        ),
        migrations.AddField(
            model_name="growth",
            name="is_past_menarche",
            field=models.BooleanField(blank=True, null=True, verbose_name="menarche"),
        ),
        migrations.AddField(
            model_name="growth",
            name="sanders_stage",
            field=models.PositiveSmallIntegerField(
                blank=True,
                choices=[(1, "1"), (2, "2"), (3, "3"), (4, "4"), (5, "5"), (6, "6"), (7, "7"), (8, "8")],
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="growth",
            name="triradiate",
            field=models.CharField(
                blank=True,
                choices=[("open", "Open"), ("closed", "Closed")],
                max_length=6,
                verbose_name="triradiate cartilage",
            ),
        ),
        migrations.AddField(
            model_name="measurement",
            name="calibration",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="measurement",
            name="landmarks",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="measurement",
            name="may_be_no_spine",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="patient",
            name="diagnosis",
            field=models.CharField(
                blank=True,
                choices=[
                    ("idiopathic", "Idiopathic"),
                    ("congenital", "Congenital"),
                    ("neuromuscular", "Neuromuscular"),
                    ("syndromic", "Syndromic"),
                    ("degenerative", "Degenerative"),
                    ("other", "Other"),
                ],
                max_length=13,
            ),
        ),
        migrations.AddField(
            model_name="patient",
            name="discharged_on",
            field=models.DateField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="radiograph",
            name="view",
            field=models.CharField(
                choices=[("frontal", "Frontal"), ("lateral", "Lateral"), ("other", "Other")],
                default="frontal",
                max_length=7,
            ),
        ),
        migrations.AddField(
            model_name="treatment",
            name="brace_type",
            field=models.CharField(blank=True, max_length=100),
        ),
        migrations.AddField(
            model_name="treatment",
            name="prescribed_hours",
            field=models.PositiveSmallIntegerField(
                blank=True,
                null=True,
                validators=[django.core.validators.MaxValueValidator(24)],
                verbose_name="prescribed hours a day",
            ),
        ),
        migrations.AddField(
            model_name="treatment",
            name="surgeon_name",
            field=models.CharField(blank=True, max_length=150, verbose_name="surgeon"),
        ),
        migrations.AlterField(
            model_name="treatment",
            name="procedure",
            field=models.CharField(
                blank=True,
                choices=[
                    ("posterior_fusion", "Posterior fusion"),
                    ("anterior_fusion", "Anterior fusion"),
                    ("tethering", "Vertebral body tethering"),
                    ("growing_rods", "Growing rods"),
                    ("lengthening", "Lengthening"),
                    ("implant_removal", "Removal of implants"),
                    ("other", "Other operation"),
                ],
                max_length=20,
            ),
        ),
        migrations.RunPython(name_the_views),
    ]
