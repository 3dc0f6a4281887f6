import pytest
from django.core.exceptions import PermissionDenied
from django.urls import reverse

from measurements.models import Growth, Patient, Treatment
from measurements.services.care import decisions, growth, plans, treatments
from measurements.services.writing import Refusal
from tests.films import days_ago
from tests.intake.ways import OpenPage


def open_form(clinic, name, *ids, role="surgeon"):
    return OpenPage(clinic.browser(role), reverse(name, args=[clinic.patient.pk, *ids]))


def test_a_weight_joins_the_days_other_values(clinic):
    open_form(clinic, "growth", role="staff").submit(risser_grade="2", height_cm="150")
    open_form(clinic, "growth", role="staff").submit(weight_kg="41.5")
    assert Growth.objects.get().noted == ["Risser 2", "150 cm", "41.5 kg"]


def test_a_growth_value_can_be_taken_out_and_then_its_entry(clinic):
    entry = growth.record_growth(clinic.patient, clinic.staff, days_ago(3), risser_grade=5, height_cm=150)
    open_form(clinic, "edit_growth", entry.pk).submit(risser_grade="")
    assert Growth.objects.get().noted == ["150 cm"] and Patient.objects.get().listing.maturity.startswith("Growing")
    open_form(clinic, "edit_growth", entry.pk).submit(danger="")
    assert not Growth.objects.exists()


@pytest.mark.parametrize("values", [{}, {"sanders_stage": 9}, {"brace_worn_hours": 25}, {"height_cm": 1.5}])
def test_growth_out_of_range_is_refused_on_every_way_in(clinic, values):
    with pytest.raises(Refusal):
        growth.record_growth(clinic.patient, clinic.staff, days_ago(0), **values)


@pytest.mark.parametrize("year", ["0027", "2016", "2072"])
def test_a_next_visit_in_an_unlikely_year_is_refused(clinic, year):
    assert "Check the year" in open_form(clinic, "follow_up").submit(follow_up_on=f"{year}-03-01").text
    assert Patient.objects.get().follow_up_on is None


def test_the_usual_interval_does_not_start_afresh_for_a_child_who_is_late(clinic):
    clinic.imported((900, 33))
    assert "The usual visit was due on" in open_form(clinic, "follow_up").text


def test_a_brace_cannot_end_in_an_unlikely_year(clinic):
    page = open_form(clinic, "brace").submit(started_on=str(days_ago(90)), ended_on="2072-03-01")
    assert "Check the year" in page.text


def test_an_open_brace_form_keeps_a_colleagues_change(clinic):
    brace = treatments.save(Treatment(patient=clinic.patient, kind="brace", started_on=days_ago(90)), clinic.staff)
    page = open_form(clinic, "brace", brace.pk)
    open_form(clinic, "brace", brace.pk, role="staff").submit(prescribed_hours="18")
    page.submit(brace_type="Boston")
    brace.refresh_from_db()
    assert (brace.brace_type, brace.prescribed_hours) == ("Boston", 18)


def test_the_services_refuse_staff_what_is_a_surgeons(clinic):
    with pytest.raises(PermissionDenied):
        treatments.save(Treatment(patient=clinic.patient, kind="operation", started_on=days_ago(9)), clinic.staff)
    with pytest.raises(PermissionDenied):
        plans.set_follow_up(clinic.patient, days_ago(-9), clinic.staff)
    with pytest.raises(PermissionDenied):
        decisions.decide(clinic.patient, clinic.staff, "discharge", None)


def test_a_new_film_ends_a_discharge_and_an_old_one_does_not(clinic):
    plans.set_discharge(clinic.patient, days_ago(100), clinic.surgeon)
    assert clinic.imported((200, 20)).discharged_on == days_ago(100)
    assert clinic.imported((10, 20)).discharged_on is None


def test_a_discharge_outlasts_the_film_that_it_was_decided_on(clinic):
    clinic.imported((0, 20))
    decisions.decide(clinic.patient, clinic.surgeon, "discharge", None)
    assert Patient.objects.get().discharged_on == days_ago(0)
