from playwright.sync_api import expect

from measurements.models import Patient, Treatment
from measurements.services.care import growth, treatments
from tests.browser.conftest import DESKTOP, PHONE, TABLET
from tests.films import BORN, days_ago

EVERY_WIDTH = (PHONE, TABLET, DESKTOP)
SHEET = f"""\
Record number;Name;DOB;Date;Region;Cobb angle;Remarks
77;Łucja Wąs;04.03.2011;01.02.2023;thoracic;22,5;
OUT-5;Ada Lovelace;{BORN};01.02.2023;lumbar;18;from Leeds
"""


def test_an_imports_questions_are_answered_without_choosing_the_file_again(clinic, visit):
    staff = visit(clinic).sign_in("staff", "/patients/import/")
    file = {"name": "past.csv", "mimeType": "text/csv", "buffer": SHEET.encode("cp1250")}
    staff.page.get_by_label("CSV or xlsx file").set_input_files(file)
    staff.page.get_by_label("4 March").check()
    staff.sees("£ucja W¹s")
    staff.fill({"Encoding": "Central European (Windows-1250)"})
    staff.sees("Łucja Wąs")
    expect(staff.page.get_by_label("Ada Lovelace (A-1")).to_be_checked()
    staff.inspects("import", EVERY_WIDTH)
    staff.click("Import")
    staff.sees("Added 1 new patient, 2 curve values")
    assert str(Patient.objects.get(mrn="77").identity) == "Łucja Wąs (77, born 4 Mar 2011)"
    assert clinic.patient.studies.count() == 1


def test_a_merge_is_shown_first_and_can_be_undone(clinic, visit):
    clinic.imported((300, 50), (200, "surgery"))
    duplicate = clinic.imported((300, 50), (100, 15), mrn="B-2")
    fusion = {"procedure": "posterior_fusion", "upper_level": "T4", "lower_level": "L1", "note": "Uneventful."}
    treatments.save(Treatment(patient=duplicate, kind="operation", started_on=days_ago(200), **fusion), clinic.surgeon)
    for patient, height_cm in ((clinic.patient, 150), (duplicate, 151)):
        growth.record_growth(patient, clinic.staff, days_ago(100), height_cm=height_cm)
    staff, address = visit(clinic).sign_in("staff"), f"{clinic.patient.get_absolute_url()}merge/"
    staff.page.goto(address)
    staff.fill({"The duplicate's record number": "b-2"}, "Preview")
    staff.sees("Posterior fusion T4–L1. Uneventful.")
    staff.inspects("merge", EVERY_WIDTH)
    staff.click("Merge")
    staff.sees("was merged into this record")
    staff.page.goto(address)
    staff.click("Undo this merge")
    staff.sees("is a record of its own again")
    assert Patient.objects.unmerged().count() == 2


def test_a_colleagues_open_page_loses_an_erased_patient(clinic, visit):
    colleague, address = visit(clinic).sign_in("staff"), clinic.patient.get_absolute_url()
    colleague.page.goto(address)
    colleague.sees("Lovelace")
    erased = clinic.browser("administrator").post(f"{address}erase/", {"mrn": "A-1"}, follow=True)
    assert "The patient is erased" in erased.text
    expect(colleague.page.locator("body")).not_to_contain_text("Lovelace")
    colleague.faults[:] = [fault for fault in colleague.faults if "404" not in fault]
