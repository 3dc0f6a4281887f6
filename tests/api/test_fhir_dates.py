"""A date search compares ranges, at the precision given."""

from datetime import UTC, date, datetime

import pytest

from measurements.models import Alert, Patient, PolicyVersion, Study

CHANGED_AT = datetime(2025, 3, 4, 10, 30, 15, 500_000, UTC)


def finds(api, kind, query):
    return api.get(f"/fhir/{kind}?{query}&_summary=count").json()["total"] == 1


def check(api, kind, name, expected):
    assert {value: finds(api, kind, f"{name}={value}") for value in expected} == expected


def test_an_instant(clinic, settings):
    settings.TIME_ZONE = "UTC"
    Patient.objects.update(updated_at=CHANGED_AT)
    expected = {
        "gt2025-03-04T10:30:15.1Z": True,
        "gt2025-03-04T10:30:15.499999Z": True,
        "gt2025-03-04T10:30:15.500000Z": False,
        "gt2025-03-04T10:30:15Z": False,
        "gt2025-03-04T10:30:14Z": True,
        "gt2025-03-04T11:30:15.100%2B01:00": True,
        "gt2025-03-04T11:30:15.100%2B0100": True,
        "2025-03-04T10:30:15.500Z": True,
        "2025-03-04T10:30:15.400Z": False,
        "2025-03-04T10:30Z": True,
        "le2025-03-04T10:30:15.100Z": False,
        "le2025-03-04T10:30:15Z": True,
        "lt2025-03-04T10:30:15Z": False,
        "ne2025-03": False,
        "sa2025-03-03": True,
    }
    check(clinic.api(), "Patient", "_lastUpdated", expected)


@pytest.mark.parametrize("zone", ["UTC", "Australia/Sydney", "America/Los_Angeles"])
def test_a_day_lasts_from_midnight_to_midnight(clinic, settings, zone):
    settings.TIME_ZONE = zone
    Study.objects.create(patient=clinic.patient, acquired_on=date(2025, 3, 4))
    expected = {
        "ge2025-03-04T00:00:00Z&date=lt2025-03-04T23:59:59Z": True,
        "ge2025-03-04T09:00:00&date=le2025-03-04T10:00:00": True,
        "gt2025-03-04T12:00:00": True,
        "ge2025-03-05T00:00:00": False,
        "lt2025-03-04T00:00:00": False,
        "2025-03-04T12:00:00": False,
        "2025-03-04": True,
        "gt2025-03-04": False,
        "le2025-03-04": True,
        "sa2025-03-04T12:00:00": False,
        "eb2025-03-05": True,
        "ap2025-03-06": True,
        "ap2020": False,
    }
    check(clinic.api(), "DiagnosticReport", "date", expected)


def test_a_flags_period_has_no_end_while_it_is_active(clinic, settings):
    settings.TIME_ZONE, api = "UTC", clinic.api()
    Alert.objects.create(
        patient=clinic.patient,
        tracking_id=clinic.patient.pk,
        policy=PolicyVersion.current(),
        reasons=["overdue"],
        created_at=CHANGED_AT,
    )
    check(api, "Flag", "date", {"ge2025-03-10": True, "gt2999": True, "le2025-03-03": False, "eb2999": False})
    check(api, "Flag", "date", {"sa2025-03-03&date=le2025-03-04": True, "sa2025-03-04&date=le2025-03-05": False})
    Alert.objects.update(ended_at=datetime(2025, 3, 10, 9, tzinfo=UTC))
    expected = {"ge2025-03-10": True, "ge2025-03-11": False, "2025-03": True, "2025-03-04": False, "eb2025-03-11": True}
    check(api, "Flag", "date", expected)


@pytest.mark.parametrize("value", ["2025-13", "2025-02-30", "xx2025", "2025-03-04T10", "2025-03-04T10:00:00+99:00"])
def test_what_is_no_date_is_refused(clinic, value):
    assert clinic.api().get("/fhir/Flag", {"date": value}).status_code == 400
