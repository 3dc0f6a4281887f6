from datetime import date, datetime, time, timedelta
from unittest.mock import patch

from django.utils import timezone

from measurements.models import Treatment
from measurements.services.alerts import evaluating
from measurements.services.care import decisions, plans, treatments
from measurements.services.intake import registry
from tests.films import days_ago


def listed(clinic, address):
    return [patient.mrn for patient in clinic.browser("staff").get(address).context["page"]]


def due(clinic, query=""):
    days = clinic.browser("staff").get(f"/clinic/?{query}").context["days"]
    return [
        (each.patient.mrn, each.film_on, bool(each.decision)) for appointments in days.values() for each in appointments
    ]


def test_the_clinic_list_says_whose_film_is_in_and_keeps_those_already_seen(clinic):
    plans.set_follow_up(clinic.imported((190, 20), (0, 22)), days_ago(0), clinic.surgeon)
    plans.set_follow_up(clinic.imported((190, 20), mrn="B-1", name="Bea Jones"), days_ago(0), clinic.surgeon)
    assert due(clinic) == [("A-1", days_ago(0), False), ("B-1", None, False)]
    decisions.decide(clinic.patient, clinic.surgeon, "observe", days_ago(-180))
    assert due(clinic) == [("B-1", None, False), ("A-1", days_ago(0), True)]


def test_a_chest_film_neither_counts_as_a_visit_nor_hides_the_need_of_a_plan(clinic):
    clinic.imported((900, 33))
    chest = clinic.measured(12, 0)
    chest.current.amend(may_be_no_spine=True)
    for change in ({"posture": "standing"}, {"view": "other"}):
        clinic.restate(chest, **change)
        assert "Unseen" in clinic.work_items() and listed(clinic, "/clinic/needs-a-plan/") == ["A-1"]


def test_a_week_runs_from_monday_to_sunday(clinic):
    monday = days_ago(date.today().weekday() - 14)
    for days in (-1, 0, 6, 7):
        plans.set_follow_up(clinic.register(f"D{days}", f"Day {days}"), monday + timedelta(days), clinic.surgeon)
    assert [mrn for mrn, *_ in due(clinic, f"day={monday + timedelta(3)}&span=week")] == ["D0", "D6"]
    assert [mrn for mrn, *_ in due(clinic, f"day={monday}")] == ["D0"]


def test_a_date_or_a_filter_that_cannot_be_read_is_pointed_out(clinic):
    client = clinic.browser("staff")
    assert "cannot be read" in client.get("/clinic/?day=0001-01-01&span=week").text
    assert "Enter a whole number" in client.get("/patients/?least_deg=x&sort=nonsense").text


def test_a_new_large_curve_needs_a_plan_until_there_is_a_decision(clinic):
    clinic.imported((5, 62))
    assert listed(clinic, "/clinic/needs-a-plan/") == ["A-1"]
    decisions.decide(clinic.patient, clinic.surgeon, "surgery", days_ago(-30))
    assert listed(clinic, "/clinic/needs-a-plan/") == []


def test_no_next_visit_is_riskiest_first_without_the_planned_or_discharged(clinic):
    clinic.imported((100, 18))
    clinic.imported((900, 33), mrn="B-1", name="Bea")
    plans.set_follow_up(clinic.imported((100, 50), mrn="C-1", name="Cai"), days_ago(0), clinic.surgeon)
    plans.set_discharge(clinic.imported((100, 50), mrn="D-1", name="Dot"), days_ago(9), clinic.surgeon)
    assert listed(clinic, "/clinic/no-next-visit/") == ["B-1", "A-1"]
    assert listed(clinic, "/") == ["B-1"]


def test_time_alone_brings_an_unseen_child_to_the_worklist(clinic):
    clinic.imported((360, 20))
    assert clinic.work_items() == [] and not evaluating.owed().exists()
    with patch("django.utils.timezone.now", lambda: timezone.make_aware(datetime.combine(days_ago(-10), time(9)))):
        assert evaluating.catch_up() == 0
    assert clinic.work_items() == ["Unseen"]


def test_a_visit_without_a_film_counts_as_being_seen(clinic):
    clinic.imported((900, 20))
    decisions.decide(clinic.patient, clinic.surgeon, "observe", days_ago(-90))
    plans.set_follow_up(clinic.patient, None, clinic.surgeon)
    assert clinic.work_items() == [] and listed(clinic, "/clinic/no-next-visit/") == ["A-1"]


def test_patients_are_sorted_and_filtered(clinic):
    registry.amend(clinic.imported((190, 20), (10, 28), mrn="B-1", name="Bea"), clinic.staff, diagnosis="congenital")
    braced = clinic.imported((190, 44), (10, 43), mrn="C-1", name="Cai")
    treatments.save(Treatment(patient=braced, kind="brace", started_on=days_ago(5)), clinic.staff)
    plans.set_follow_up(braced, days_ago(-5), clinic.surgeon)
    expected = {
        "sort=-angle": ["C-1", "B-1", "A-1"],
        "sort=angle": ["B-1", "C-1", "A-1"],
        "sort=-change": ["B-1", "C-1", "A-1"],
        "sort=treatment": ["C-1", "A-1", "B-1"],
        "sort=diagnosis": ["B-1", "A-1", "C-1"],
        "sort=next_visit": ["C-1", "A-1", "B-1"],
        "least_deg=28&most_deg=42": ["B-1"],
        "rise_deg=0": ["B-1"],
        "treatment=braced": ["C-1"],
        "diagnosis=congenital": ["B-1"],
        "next_visit=week": ["C-1"],
        "next_visit=none&q=bea": ["B-1"],
    }
    assert {query: listed(clinic, f"/patients/?{query}") for query in expected} == expected
