from cobbtrack.accounts.models import AuditEvent


def test_the_audit_trail_is_searched_by_patient_and_user(clinic):
    film, staff = clinic.measured(), clinic.browser("staff")
    staff.get(clinic.register("B-2", "Bo Berg").get_absolute_url())
    for path in (
        film.get_absolute_url(),
        f"{film.get_absolute_url()}original/",
        f"{clinic.patient.get_absolute_url()}erase/",
    ):
        staff.get(path)
    rows = (
        clinic.browser("administrator")
        .get("/administration/audit/", {"patient": "lovelace", "actor": "staff"})
        .context["rows"]
    )
    assert [event.kind for event, _ in rows] == ["refusal", "download", "view", "change", "change"]


def test_the_policy_page_checks_its_numbers(clinic):
    client = clinic.browser("administrator")
    values = client.get("/administration/policy/").context["form"].initial
    assert "must start above" in client.post("/administration/policy/", {**values, "moderate_deg": 45}).text
    clinic.imported((190, 18), (10, 21))
    client.post("/administration/policy/", {**values, "moderate_deg": 20})
    assert clinic.alerts() == [("watch", ["boundary"])]


def test_a_refused_film_is_audited_under_its_patient(clinic, client):
    client.get(f"{clinic.measured().get_absolute_url()}original/")
    assert AuditEvent.objects.get(kind="refusal").patient_id == clinic.patient.pk
