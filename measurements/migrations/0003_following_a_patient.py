import uuid

import django.core.validators
import django.db.models.deletion
import django.db.models.functions.text
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0002_append_only_audit_and_cache"),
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
        migrations.CreateModel(
            name="Decision",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now, editable=False)),
                ("updated_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now, editable=False)),
                ("decided_on", models.DateField()),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("observe", "Keep observing"),
                            ("repeat_film", "Repeat the film"),
                            ("brace", "Start or adjust a brace"),
                            ("surgery", "Discuss surgery"),
                            ("measurement_error", "No true change"),
                            ("discharge", "Discharge or transfer"),
                        ],
                        max_length=20,
                    ),
                ),
                ("note", models.TextField(blank=True)),
                ("next_visit_on", models.DateField(blank=True, null=True)),
                (
                    "patient",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="decisions", to="measurements.patient"
                    ),
                ),
                (
                    "surgeon",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["decided_on", "created_at"],
            },
        ),
        migrations.AddField(
            model_name="measurement",
            name="is_taken_as_mirrored",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="measurement",
            name="ruler",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="measurement",
            name="view",
            field=models.CharField(default="frontal", max_length=7),
        ),
        migrations.CreateModel(
            name="Fetch",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now, editable=False)),
                ("updated_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now, editable=False)),
                ("study_uids", models.JSONField(default=list)),
                (
                    "state",
                    models.CharField(
                        choices=[("queued", "Queued"), ("running", "Running"), ("done", "Done"), ("failed", "Failed")],
                        default="queued",
                        max_length=7,
                    ),
                ),
                ("studies_wanted", models.PositiveIntegerField(null=True)),
                ("studies_fetched", models.PositiveIntegerField(default=0)),
                ("studies_failed", models.PositiveIntegerField(default=0)),
                ("study_under_way", models.CharField(blank=True, max_length=64)),
                ("films_received", models.PositiveIntegerField(default=0)),
                ("films_filed", models.PositiveIntegerField(default=0)),
                ("films_waiting", models.PositiveIntegerField(default=0)),
                ("problem", models.TextField(blank=True)),
                (
                    "patient",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="fetches", to="measurements.patient"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="IssuedReport",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now, editable=False)),
                ("updated_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now, editable=False)),
                ("facts", models.JSONField()),
                ("incidentals", models.JSONField(default=dict)),
                ("heading", models.JSONField(default=dict)),
                ("is_for_pacs", models.BooleanField(default=False)),
                ("sent_at", models.DateTimeField(null=True)),
                ("sent_objects", models.JSONField(default=list)),
                ("superseded_at", models.DateTimeField(null=True)),
                (
                    "fault",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("voided", "The film was voided"),
                            ("moved", "The film belongs to another record"),
                            ("reidentified", "The patient's details were corrected"),
                            ("replaced", "Its values were replaced"),
                        ],
                        max_length=12,
                    ),
                ),
                ("withdrawn_at", models.DateTimeField(null=True)),
                ("checked_at", models.DateTimeField(null=True)),
                (
                    "measurement",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="measurements.measurement",
                    ),
                ),
                (
                    "patient",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="issued_reports",
                        to="measurements.patient",
                    ),
                ),
                (
                    "radiograph",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="issued_reports",
                        to="measurements.radiograph",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Observation",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("code", models.CharField(max_length=40)),
                ("acquired_on", models.DateField()),
                ("value", models.FloatField(null=True)),
                ("scale", models.CharField(blank=True, max_length=20)),
                ("levels", models.CharField(blank=True, max_length=20)),
                ("is_amended", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                (
                    "curve",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="measurements.trackedcurve",
                    ),
                ),
                (
                    "patient",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="measurements.patient"
                    ),
                ),
                (
                    "radiograph",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="observations",
                        to="measurements.radiograph",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["created_at", "id"], name="measurement_created_c23538_idx"),
                    models.Index(fields=["updated_at", "id"], name="measurement_updated_bfe821_idx"),
                    models.Index(fields=["acquired_on", "id"], name="measurement_acquire_4c999f_idx"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Listing",
            fields=[
                ("name", models.CharField(default="", max_length=100)),
                ("unit", models.CharField(default="deg", max_length=3)),
                ("value", models.SmallIntegerField(null=True)),
                ("value_on", models.DateField(null=True)),
                ("caveat", models.CharField(default="", max_length=60)),
                ("earlier", models.SmallIntegerField(null=True)),
                ("earlier_on", models.DateField(null=True)),
                ("change", models.SmallIntegerField(null=True)),
                ("per_year", models.FloatField(null=True)),
                ("spark", models.JSONField(default=list)),
                (
                    "patient",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="listing",
                        serialize=False,
                        to="measurements.patient",
                    ),
                ),
                ("written_at", models.DateTimeField(db_index=True)),
                ("stale_on", models.DateField(db_index=True, null=True)),
                ("work_rank", models.PositiveSmallIntegerField(null=True)),
                ("urgency_deg", models.FloatField(default=0)),
                ("is_past", models.BooleanField(default=False)),
                ("maturity", models.CharField(max_length=30)),
                (
                    "care",
                    models.CharField(
                        choices=[("observed", "Observed"), ("braced", "In a brace"), ("operated", "Operated")],
                        max_length=8,
                    ),
                ),
                ("treatment", models.CharField(max_length=200)),
                (
                    "plan_need",
                    models.CharField(
                        blank=True, choices=[("no_operation", "no_operation"), ("no_brace", "no_brace")], max_length=12
                    ),
                ),
                ("last_seen_on", models.DateField()),
                ("recall_risk_deg", models.FloatField(default=0)),
            ],
        ),
        migrations.AlterModelOptions(
            name="workitem",
            options={"ordering": ["place"]},
        ),
        migrations.RemoveIndex(
            model_name="workitem",
            name="measurement_rank_af5d0c_idx",
        ),
        migrations.RemoveField(
            model_name="workitem",
            name="alert",
        ),
        migrations.RemoveField(
            model_name="workitem",
            name="badge",
        ),
        migrations.RemoveField(
            model_name="workitem",
            name="film",
        ),
        migrations.RemoveField(
            model_name="workitem",
            name="rank",
        ),
        migrations.RemoveField(
            model_name="workitem",
            name="since",
        ),
        migrations.AddField(
            model_name="workitem",
            name="caveat",
            field=models.CharField(default="", max_length=60),
        ),
        migrations.AddField(
            model_name="workitem",
            name="change",
            field=models.SmallIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="workitem",
            name="earlier",
            field=models.SmallIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="workitem",
            name="earlier_on",
            field=models.DateField(null=True),
        ),
        migrations.AddField(
            model_name="workitem",
            name="is_acknowledged",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="workitem",
            name="name",
            field=models.CharField(default="", max_length=100),
        ),
        migrations.AddField(
            model_name="workitem",
            name="path",
            field=models.CharField(default="", max_length=200),
        ),
        migrations.AddField(
            model_name="workitem",
            name="per_year",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="workitem",
            name="place",
            field=models.PositiveSmallIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="workitem",
            name="reason",
            field=models.CharField(default="", max_length=200),
        ),
        migrations.AddField(
            model_name="workitem",
            name="spark",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="workitem",
            name="unit",
            field=models.CharField(default="deg", max_length=3),
        ),
        migrations.AddField(
            model_name="workitem",
            name="value",
            field=models.SmallIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="workitem",
            name="value_on",
            field=models.DateField(null=True),
        ),
        migrations.AlterField(
            model_name="workitem",
            name="kind",
            field=models.CharField(
                choices=[
                    ("high", "High"),
                    ("watch", "Watch"),
                    ("flagged", "Flagged"),
                    ("unreviewed", "Unreviewed"),
                    ("failed", "Not measured"),
                    ("confirm", "To confirm"),
                    ("overdue", "Overdue"),
                    ("unseen", "Unseen"),
                    ("archive", "Check PACS"),
                ],
                max_length=10,
            ),
        ),
        migrations.AddIndex(
            model_name="workitem",
            index=models.Index(fields=["kind", "patient"], name="measurement_kind_a99ebd_idx"),
        ),
        migrations.AddIndex(
            model_name="listing",
            index=models.Index(fields=["is_past", "work_rank", "-urgency_deg"], name="measurement_is_past_c0220f_idx"),
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(max_length=30)),
                ("subject", models.UUIDField()),
                ("peer", models.CharField(blank=True, max_length=40)),
                ("queued_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("lease", models.UUIDField(db_index=True, null=True)),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("scheduled_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("problem", models.CharField(blank=True, max_length=300)),
            ],
        ),
        migrations.AddField(
            model_name="delivery",
            name="alert",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="measurements.alert"
            ),
        ),
        migrations.AddField(
            model_name="delivery",
            name="recipient",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.AlterField(
            model_name="delivery",
            name="state",
            field=models.CharField(
                choices=[
                    ("pending", "Not delivered yet"),
                    ("delivered", "Delivered"),
                    ("failed", "Failed"),
                    ("dropped", "Not sent"),
                ],
                default="pending",
                max_length=9,
            ),
        ),
        migrations.AddIndex(
            model_name="delivery",
            index=models.Index(fields=["state", "channel"], name="measurement_state_96fbc0_idx"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["kind", "due_at"], name="measurement_kind_5c0260_idx"),
        ),
        migrations.AddConstraint(
            model_name="job",
            constraint=models.UniqueConstraint(fields=("kind", "subject"), name="one_job_per_subject"),
        ),
        migrations.AddField(
            model_name="arrival",
            name="also_added_for",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="measurements.patient"
            ),
        ),
        migrations.AddField(
            model_name="arrival",
            name="dicom_uid",
            field=models.CharField(blank=True, db_index=True, max_length=64),
        ),
        migrations.AddField(
            model_name="arrival",
            name="handler",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.AddField(
            model_name="arrival",
            name="picture_key",
            field=models.CharField(blank=True, db_index=True, max_length=64),
        ),
        migrations.AddField(
            model_name="arrival",
            name="view",
            field=models.CharField(
                choices=[("frontal", "Frontal"), ("lateral", "Lateral"), ("other", "Other")],
                default="frontal",
                max_length=7,
            ),
        ),
        migrations.AddField(
            model_name="radiograph",
            name="header_birth_date",
            field=models.DateField(null=True),
        ),
        migrations.AddField(
            model_name="radiograph",
            name="header_mrn",
            field=models.CharField(blank=True, max_length=64),
        ),
        migrations.AddField(
            model_name="radiograph",
            name="header_name",
            field=models.CharField(blank=True, max_length=200),
        ),
        migrations.AddField(
            model_name="radiograph",
            name="picture_key",
            field=models.CharField(blank=True, db_index=True, max_length=64),
        ),
        migrations.AlterField(
            model_name="patient",
            name="birth_date",
            field=models.DateField(db_index=True),
        ),
        migrations.AlterField(
            model_name="patient",
            name="sex",
            field=models.CharField(
                choices=[("F", "Female"), ("M", "Male"), ("O", "Other"), ("U", "Unknown")], default="U", max_length=1
            ),
        ),
        migrations.CreateModel(
            name="FormerIdentity",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("mrn", models.CharField(max_length=64)),
                ("name", models.CharField(max_length=200)),
                ("birth_date", models.DateField()),
                (
                    "patient",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="former_identities",
                        to="measurements.patient",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="PossibleDuplicate",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("noticed_on", models.DateField(default=django.utils.timezone.localdate)),
                (
                    "other",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="measurements.patient"
                    ),
                ),
                (
                    "patient",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="possible_duplicates",
                        to="measurements.patient",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="OutsideNumber",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.CharField(max_length=64)),
                (
                    "patient",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="outside_numbers",
                        to="measurements.patient",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
                "indexes": [models.Index(django.db.models.functions.text.Upper("number"), name="outside_number")],
            },
        ),
        migrations.AddField(
            model_name="alert",
            name="stored_figures",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="alert",
            name="subject",
            field=models.CharField(
                choices=[("curve", "Curve"), ("parameter", "Parameter"), ("patient", "Patient")],
                default="curve",
                max_length=9,
            ),
        ),
        migrations.AddField(
            model_name="policyversion",
            name="is_upgrade",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="measurement",
            name="renumbered_by",
            field=models.SmallIntegerField(default=0),
        ),
        migrations.AlterField(
            model_name="workitem",
            name="kind",
            field=models.CharField(
                choices=[
                    ("high", "High"),
                    ("watch", "Watch"),
                    ("flagged", "Flagged"),
                    ("unreviewed", "Unreviewed"),
                    ("failed", "Not measured"),
                    ("lateral", "Lateral"),
                    ("confirm", "To confirm"),
                    ("overdue", "Overdue"),
                    ("unseen", "Unseen"),
                    ("archive", "Check PACS"),
                ],
                max_length=10,
            ),
        ),
        migrations.CreateModel(
            name="CropCheck",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("may_go_out", models.BooleanField()),
                (
                    "measurement",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="crop_check",
                        to="measurements.measurement",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Merge",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now, editable=False)),
                ("updated_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now, editable=False)),
                ("edits", models.JSONField()),
                (
                    "duplicate",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="measurements.patient"
                    ),
                ),
                (
                    "patient",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="merges", to="measurements.patient"
                    ),
                ),
            ],
            options={
                "ordering": ["created_at"],
            },
        ),
        migrations.CreateModel(
            name="LenkeType",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now, editable=False)),
                ("updated_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now, editable=False)),
                (
                    "curve_type",
                    models.PositiveSmallIntegerField(
                        choices=[(1, "1"), (2, "2"), (3, "3"), (4, "4"), (5, "5"), (6, "6")]
                    ),
                ),
                (
                    "lumbar_modifier",
                    models.CharField(
                        choices=[
                            ("A", "A: it runs between the pedicles"),
                            ("B", "B: it touches the apical vertebra"),
                            ("C", "C: it lies wholly medial to it"),
                        ],
                        help_text="By the sacral vertical, at the apex of the lumbar curve.",
                        max_length=1,
                    ),
                ),
                (
                    "sagittal_modifier",
                    models.CharField(
                        blank=True,
                        choices=[("−", "−: under 10°"), ("N", "N: 10° to 40°"), ("+", "+: over 40°")],
                        help_text="By the T5–T12 kyphosis. Leave it empty while there is no lateral film.",
                        max_length=1,
                    ),
                ),
                (
                    "patient",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="lenke_type",
                        to="measurements.patient",
                    ),
                ),
                (
                    "surgeon",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="listing",
            name="is_growing",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="workitem",
            name="short_name",
            field=models.CharField(default="", max_length=100),
        ),
    ]
