import uuid

import django.core.validators
import django.db.models.deletion
import django.db.models.functions.text
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Heartbeat",
            fields=[
                ("name", models.CharField(max_length=200, primary_key=True, serialize=False)),
                ("role", models.CharField(max_length=10)),
                ("seen_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Webhook",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now, editable=False)),
                ("updated_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now, editable=False)),
                ("url", models.CharField(max_length=500, verbose_name="address")),
                ("secret", models.CharField(editable=False, max_length=100)),
                ("removed_at", models.DateTimeField(editable=False, null=True)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Measurement",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now, editable=False)),
                ("updated_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now, editable=False)),
                ("version", models.PositiveIntegerField()),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("automatic", "Automatic"),
                            ("corrected", "Corrected"),
                            ("manual", "Manual"),
                            ("imported", "Imported"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("measured", "Measured"),
                            ("needs_review", "Needs Review"),
                            ("refused", "Refused"),
                            ("unreadable", "Unreadable"),
                        ],
                        max_length=12,
                    ),
                ),
                ("message", models.TextField(blank=True)),
                ("vertebrae", models.JSONField(default=list)),
                ("curves", models.JSONField(default=list)),
                ("is_partial", models.BooleanField(default=False)),
                ("weights_sha256", models.CharField(blank=True, max_length=64)),
                ("reviewed_at", models.DateTimeField(null=True)),
                ("preview", models.FileField(blank=True, upload_to="")),
                ("thumbnail", models.FileField(blank=True, upload_to="")),
                ("width_px", models.PositiveIntegerField(default=0)),
                ("height_px", models.PositiveIntegerField(default=0)),
                ("quarter_turns", models.PositiveSmallIntegerField(default=0)),
                ("is_inverted", models.BooleanField(default=False)),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "reviewed_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Patient",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now, editable=False)),
                ("updated_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now, editable=False)),
                ("mrn", models.CharField(max_length=64, verbose_name="record number")),
                ("name", models.CharField(max_length=200)),
                ("birth_date", models.DateField()),
                ("sex", models.CharField(choices=[("F", "Female"), ("M", "Male"), ("O", "Other")], max_length=1)),
                ("follow_up_on", models.DateField(blank=True, db_index=True, null=True)),
                ("follow_up_set_on", models.DateField(editable=False, null=True)),
                ("search_text", models.TextField(editable=False)),
                ("summary", models.JSONField(default=dict, editable=False)),
                ("evaluated_on", models.DateField(db_index=True, editable=False, null=True)),
                (
                    "merged_into",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="duplicates",
                        to="measurements.patient",
                    ),
                ),
                (
                    "surgeon",
                    models.ForeignKey(
                        blank=True,
                        help_text="Told of high alerts. With none chosen, every surgeon is.",
                        limit_choices_to={"is_surgeon": True},
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ImportedRow",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=100)),
                (
                    "patient",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="imported_rows",
                        to="measurements.patient",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Growth",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now, editable=False)),
                ("updated_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now, editable=False)),
                ("measured_on", models.DateField()),
                (
                    "risser_grade",
                    models.PositiveSmallIntegerField(
                        blank=True, choices=[(0, "0"), (1, "1"), (2, "2"), (3, "3"), (4, "4"), (5, "5")], null=True
                    ),
                ),
                (
                    "height_cm",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(30),
                            django.core.validators.MaxValueValidator(250),
                        ],
                        verbose_name="height (cm)",
                    ),
                ),
                (
                    "weight_kg",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(400),
                        ],
                        verbose_name="weight (kg)",
                    ),
                ),
                (
                    "patient",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="growth", to="measurements.patient"
                    ),
                ),
            ],
            options={
                "ordering": ["measured_on", "created_at"],
            },
        ),
        migrations.CreateModel(
            name="Arrival",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("arrived_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("file_name", models.CharField(max_length=255)),
                ("original", models.FileField(upload_to="")),
                ("sha256", models.CharField(db_index=True, max_length=64)),
                ("held_because", models.TextField(blank=True)),
                ("mrn", models.CharField(blank=True, max_length=64)),
                ("patient_name", models.CharField(blank=True, max_length=200)),
                ("birth_date", models.DateField(null=True)),
                ("sex", models.CharField(blank=True, max_length=1)),
                ("acquired_on", models.DateField(null=True)),
                ("is_lateral", models.BooleanField(default=False)),
                (
                    "posture",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("standing", "Standing"),
                            ("sitting", "Sitting"),
                            ("supine", "Supine"),
                            ("bending", "Bending"),
                        ],
                        max_length=10,
                    ),
                ),
                ("in_brace", models.BooleanField(null=True)),
                ("thumbnail", models.FileField(blank=True, upload_to="")),
                ("is_thumbnail_tried", models.BooleanField(default=False)),
                ("damage", models.TextField(blank=True)),
                (
                    "patient",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="arrivals",
                        to="measurements.patient",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="PolicyVersion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("values", models.JSONField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "author",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Radiograph",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now, editable=False)),
                ("updated_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now, editable=False)),
                ("original", models.FileField(blank=True, upload_to="")),
                ("sha256", models.CharField(blank=True, db_index=True, max_length=64)),
                ("file_format", models.CharField(blank=True, max_length=10)),
                ("dicom_uid", models.CharField(blank=True, db_index=True, max_length=64)),
                ("is_lateral", models.BooleanField(default=False)),
                (
                    "posture",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("standing", "Standing"),
                            ("sitting", "Sitting"),
                            ("supine", "Supine"),
                            ("bending", "Bending"),
                        ],
                        max_length=10,
                    ),
                ),
                ("in_brace", models.BooleanField(null=True)),
                ("header_hint", models.CharField(blank=True, max_length=20)),
                (
                    "facing",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("front", "From the front (patient's right on the left)"),
                            ("behind", "From behind (patient's right on the right)"),
                        ],
                        max_length=6,
                    ),
                ),
                ("is_facing_by_person", models.BooleanField(default=False)),
                ("is_reference", models.BooleanField(default=False)),
                ("is_amended", models.BooleanField(default=False)),
                ("voided_at", models.DateTimeField(null=True)),
                ("void_reason", models.CharField(blank=True, max_length=500)),
                (
                    "job",
                    models.CharField(blank=True, choices=[("queued", "Queued"), ("running", "Running")], max_length=7),
                ),
                ("queued_at", models.DateTimeField(null=True)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("lease_until", models.DateTimeField(null=True)),
                ("asked_way_up", models.JSONField(null=True)),
                (
                    "current",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="measurements.measurement",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="measurement",
            name="radiograph",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="measurements", to="measurements.radiograph"
            ),
        ),
        migrations.CreateModel(
            name="Alert",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now, editable=False)),
                ("updated_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now, editable=False)),
                ("tracking_id", models.UUIDField()),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("acknowledged", "Acknowledged"),
                            ("closed", "Closed"),
                            ("withdrawn", "Withdrawn"),
                        ],
                        default="open",
                        max_length=12,
                    ),
                ),
                ("priority", models.CharField(choices=[("high", "High"), ("watch", "Watch")], max_length=5)),
                ("reasons", models.JSONField()),
                ("sentence", models.TextField()),
                ("findings", models.JSONField(default=list)),
                ("revision", models.PositiveIntegerField(default=1)),
                ("is_emailed", models.BooleanField(default=False)),
                ("ended_at", models.DateTimeField(null=True)),
                (
                    "decision",
                    models.CharField(
                        blank=True,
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
                ("next_visit_on", models.DateField(null=True)),
                ("withdrawn_because", models.TextField(blank=True)),
                (
                    "acknowledged_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "closed_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "patient",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="alerts", to="measurements.patient"
                    ),
                ),
                (
                    "policy",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to="measurements.policyversion"),
                ),
                (
                    "earlier_film",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="measurements.radiograph",
                    ),
                ),
                (
                    "film",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="measurements.radiograph",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="RememberedRequest",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=255)),
                ("fingerprint", models.CharField(max_length=64)),
                ("record_id", models.UUIDField()),
                ("status_code", models.PositiveSmallIntegerField()),
                ("token", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="accounts.apitoken")),
            ],
        ),
        migrations.CreateModel(
            name="Study",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now, editable=False)),
                ("updated_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now, editable=False)),
                ("acquired_on", models.DateField()),
                ("dicom_uid", models.CharField(blank=True, max_length=64)),
                (
                    "patient",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="studies", to="measurements.patient"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="radiograph",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="radiographs", to="measurements.study"
            ),
        ),
        migrations.CreateModel(
            name="TrackedCurve",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now, editable=False)),
                ("updated_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now, editable=False)),
                ("tracking_id", models.UUIDField(null=True)),
                ("is_new", models.BooleanField(default=False)),
                (
                    "radiograph",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tracked_curves",
                        to="measurements.radiograph",
                    ),
                ),
                (
                    "same_as",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="measurements.trackedcurve",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Treatment",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now, editable=False)),
                ("updated_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now, editable=False)),
                ("kind", models.CharField(choices=[("operation", "Operation"), ("brace", "Brace")], max_length=10)),
                ("started_on", models.DateField()),
                ("ended_on", models.DateField(blank=True, null=True)),
                (
                    "procedure",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("posterior_fusion", "Posterior fusion"),
                            ("anterior_fusion", "Anterior fusion"),
                            ("tethering", "Vertebral body tethering"),
                            ("growing_rods", "Growing rods"),
                            ("implant_removal", "Removal of implants"),
                            ("other", "Other operation"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "upper_level",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("C7", "C7"),
                            ("T1", "T1"),
                            ("T2", "T2"),
                            ("T3", "T3"),
                            ("T4", "T4"),
                            ("T5", "T5"),
                            ("T6", "T6"),
                            ("T7", "T7"),
                            ("T8", "T8"),
                            ("T9", "T9"),
                            ("T10", "T10"),
                            ("T11", "T11"),
                            ("T12", "T12"),
                            ("L1", "L1"),
                            ("L2", "L2"),
                            ("L3", "L3"),
                            ("L4", "L4"),
                            ("L5", "L5"),
                            ("S1", "S1"),
                            ("pelvis", "pelvis"),
                        ],
                        max_length=6,
                    ),
                ),
                (
                    "lower_level",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("C7", "C7"),
                            ("T1", "T1"),
                            ("T2", "T2"),
                            ("T3", "T3"),
                            ("T4", "T4"),
                            ("T5", "T5"),
                            ("T6", "T6"),
                            ("T7", "T7"),
                            ("T8", "T8"),
                            ("T9", "T9"),
                            ("T10", "T10"),
                            ("T11", "T11"),
                            ("T12", "T12"),
                            ("L1", "L1"),
                            ("L2", "L2"),
                            ("L3", "L3"),
                            ("L4", "L4"),
                            ("L5", "L5"),
                            ("S1", "S1"),
                            ("pelvis", "pelvis"),
                        ],
                        max_length=6,
                    ),
                ),
                ("is_revision", models.BooleanField(default=False, verbose_name="revision of an earlier operation")),
                ("note", models.CharField(blank=True, max_length=500)),
                ("voided_at", models.DateTimeField(editable=False, null=True)),
                (
                    "patient",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="treatments",
                        to="measurements.patient",
                    ),
                ),
            ],
            options={
                "ordering": ["started_on", "created_at"],
            },
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now, editable=False)),
                ("updated_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now, editable=False)),
                (
                    "channel",
                    models.CharField(
                        choices=[("webhook", "Webhook"), ("email", "E-mail"), ("pacs", "PACS")], max_length=7
                    ),
                ),
                ("event", models.CharField(max_length=40)),
                ("payload", models.JSONField()),
                ("destination", models.CharField(max_length=500)),
                (
                    "state",
                    models.CharField(
                        choices=[("pending", "Pending"), ("delivered", "Delivered"), ("failed", "Failed")],
                        default="pending",
                        max_length=9,
                    ),
                ),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("log", models.JSONField(default=list)),
                (
                    "patient",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="measurements.patient",
                    ),
                ),
                (
                    "webhook",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, to="measurements.webhook"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="WorkItem",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("alert", "Alerts"),
                            ("review", "To review"),
                            ("failed", "Not measured"),
                            ("confirm", "To confirm"),
                            ("overdue", "Overdue"),
                        ],
                        max_length=8,
                    ),
                ),
                ("rank", models.PositiveSmallIntegerField()),
                ("since", models.DateField()),
                ("badge", models.CharField(max_length=20)),
                ("text", models.TextField()),
                (
                    "alert",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="measurements.alert",
                    ),
                ),
                (
                    "film",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="measurements.radiograph",
                    ),
                ),
                (
                    "patient",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="work_items",
                        to="measurements.patient",
                    ),
                ),
            ],
            options={
                "ordering": ["rank", "since", "id"],
            },
        ),
        migrations.AddIndex(
            model_name="patient",
            index=models.Index(fields=["search_text"], name="measurement_search__f01406_idx"),
        ),
        migrations.AddConstraint(
            model_name="patient",
            constraint=models.UniqueConstraint(
                django.db.models.functions.text.Upper("mrn"), name="one_patient_per_record_number"
            ),
        ),
        migrations.AddConstraint(
            model_name="measurement",
            constraint=models.UniqueConstraint(fields=("radiograph", "version"), name="one_measurement_per_version"),
        ),
        migrations.AddConstraint(
            model_name="alert",
            constraint=models.UniqueConstraint(
                condition=models.Q(("ended_at", None)),
                fields=("patient", "tracking_id"),
                name="one_live_alert_per_curve",
            ),
        ),
        migrations.AddConstraint(
            model_name="rememberedrequest",
            constraint=models.UniqueConstraint(fields=("token", "key"), name="one_request_per_key"),
        ),
        migrations.AddIndex(
            model_name="radiograph",
            index=models.Index(fields=["job", "queued_at"], name="measurement_job_5b9075_idx"),
        ),
        migrations.AddIndex(
            model_name="delivery",
            index=models.Index(fields=["state", "due_at"], name="measurement_state_afec3e_idx"),
        ),
        migrations.AddIndex(
            model_name="workitem",
            index=models.Index(fields=["rank", "since", "id"], name="measurement_rank_af5d0c_idx"),
        ),
    ]
