import io
from datetime import date, datetime

import openpyxl
import pytest

from measurements.models import Patient, Radiograph, Treatment
from measurements.reports.cohort import cohort_csv
from measurements.services.alerts.evaluating import catch_up
from measurements.services.care import treatments
from measurements.services.films import amending, comparing
from measurements.services.records.history_import import import_history, plan_import

CLEAN = """\
mrn,name,birth_date,sex,date,event,region,side,angle,posture,in_brace
0042,Zoë O'Brien,2011-03-04,F,2023-02-01,film,thoracic,right,22.5,standing,no
0042,Zoë O'Brien,2011-03-04,F,2023-02-01,film,thoracolumbar,left,15,standing,no
0042,Zoë O'Brien,2011-03-04,F,2023-08-25,film,thoracic,right,32,standing,no
B-2,Bo Berg,2009-12-11,M,2022-05-06,surgery,,,,,
B-2,Bo Berg,2009-12-11,M,2022-04-03,film,lumbar,left,30,supine,yes
"""
ROWS = [line.split(",") for line in CLEAN.splitlines()]


def dated(pattern):
    def cell(text):
        return datetime.fromisoformat(text).strftime(pattern) if text[:2] == "20" and len(text) == 10 else text

    return "\n".join(";".join(map(cell, row)) for row in ROWS)


def workbook():
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Notes about this export"])
    sheet = book.create_sheet("Films")
    for row in [["Scoliosis clinic"], [], *ROWS]:
        sheet.append(
            [
                datetime.fromisoformat(c) if c.count("-") == 2 else float(c) if c[:1] in list("123") else c or None
                for c in row
            ]
        )
    book.save(file)
    return file.getvalue()


SAME = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace("22.5", "22,5"),
    "tabs in UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "letter case": CLEAN.replace("mrn", "MRN")
    .replace("birth_date", "Birth Date")
    .replace("film", "FILM")
    .replace("right", "Right")
    .replace(",no", ",No"),
    "title and empty rows": "Scoliosis clinic, 2023\n\n" + CLEAN.replace("\nB-2", "\n,,,,,,,,,,\n\nB-2"),
    "degree signs": CLEAN.replace("32,", "32°,").replace("15,", "15 deg,").replace("angle", "Angle (°)"),
    "spaces": CLEAN.replace(",", " , ").replace("thoracolumbar", "thoraco-lumbar"),
    "other order": "\n".join(",".join([*row[::-1], "extra"]) for row in [ROWS[0], *ROWS[:0:-1]]),
    "xlsx": workbook(),
    **{
        pattern: dated(pattern)
        for pattern in (
            "%d/%m/%Y",
            "%m/%d/%y",
            "%d.%m.%Y",
            "%d %b %Y",
            "%B %d, %Y",
            "%d-%b-%y",
            "%Y/%m/%d",
            "%Y%m%d",
            "%a %Y-%m-%d",
            "%A, %m/%d/%Y",
            "%Y-%b-%d",
            "%Y-%m-%d 00:00:00",
        )
    },
}


def run(data, order=None):
    plan = import_history(data if isinstance(data, bytes) else data.encode(), order, "test")
    catch_up()
    return plan


@pytest.mark.parametrize("form", SAME)
def test_files_as_spreadsheets_save_them(clinic, form):
    assert run(SAME[form]).summary == "2 new patients, 4 curve values, 1 operation"
    zoe = Patient.objects.get(mrn="0042")
    assert zoe.name == "Zoë O'Brien" and clinic.alerts(zoe) == [("high", ["boundary", "progression"])]
    assert run(CLEAN).summary == "0 new patients, 0 curve values, 0 operations; 5 already known"
    assert Radiograph.objects.count() == 3


def test_ambiguous_dates_need_an_order(clinic):
    ambiguous = dated("%d/%m/%Y").replace("25/08", "05/08")
    assert run(ambiguous).errors[0].startswith('Row 2: birth_date "04/03/2011" is ambiguous')
    assert not run(ambiguous, "day-first").errors
    assert str(Patient.objects.get(mrn="0042").birth_date) == "2011-03-04"


@pytest.mark.parametrize(
    ("right", "wrong", "error"),
    [
        (",32,", ",-32,", 'Row 4: angle "-32" is not a number'),
        (",32,", ",,", "Row 4: angle is empty"),
        (",22.5,", ",22,5,", "Row 2 has more cells"),
        ("2023-08-25", "2023-02-30", "Row 4: date"),
        ("2023-08-25", "Aug 2023", "Row 4: date"),
        ("2023-08-25", "2999-01-01", "in the future"),
        ("2023-08-25", "2001-01-01", "Row 4: date is before birth_date"),
        ("supine", "lying", "Row 6: posture"),
        ("surgery,,,", "surgery,,,40", "Row 5: a surgery row has an angle"),
        ("B-2", "A-1", "Row 5: record number A-1 belongs to Ada Lovelace"),
        ("B-2", "1.23457E+11", "rounded number"),
        ("M,2022-04-03", "M,2022-04-03,film\nx", "Row 6"),
        ("in_brace", "brace", "Missing: in_brace"),
        (CLEAN, "", "No header row"),
    ],
)
def test_one_bad_row_stops_everything(clinic, right, wrong, error):
    assert error in run(CLEAN.replace(right, wrong)).errors[0]
    assert Patient.objects.count() == 1 and not Radiograph.objects.exists() and not Treatment.objects.exists()


def test_a_number_that_lost_its_zeros_is_the_same_patient(clinic):
    run(CLEAN)
    assert run(CLEAN.replace("0042", "42")).known_rows == 5


def test_a_changed_value_needs_the_old_one_voided(clinic):
    run(CLEAN)
    changed = CLEAN.replace(",32,", ",23,")
    assert "imported before as 32°" in run(changed).errors[0]
    amending.void(Radiograph.objects.get(study__acquired_on="2023-08-25"), "Typing error", clinic.staff)
    assert len(run(changed).rows) == 1 and not run(CLEAN).rows


def test_a_preview_stores_nothing_and_the_cohort_reads_back(clinic):
    assert len(plan_import(CLEAN.encode()).rows) == 5 and not Radiograph.objects.exists()
    run(CLEAN.replace("Bo Berg", "=1+1"))
    exported = "".join(cohort_csv())
    assert ",'=1+1," in exported
    assert run(exported).known_rows == 5


def test_importing_again_undoes_no_correction(clinic):
    run(CLEAN)
    treatments.void(Treatment.objects.get(), clinic.surgeon)
    film = Radiograph.objects.get(study__acquired_on="2023-08-25")
    amending.amend(
        film,
        clinic.staff,
        acquired_on=date(2023, 9, 1),
        posture="sitting",
        in_brace=True,
        facing="front",
        is_lateral=False,
    )
    assert run(CLEAN).known_rows == 5


def test_changing_one_value_of_a_voided_film_brings_back_its_other_curves(clinic):
    run(CLEAN)
    amending.void(Radiograph.objects.get(study__acquired_on="2023-02-01"), "Typing error", clinic.staff)
    assert not run(CLEAN).rows
    changed = CLEAN.replace(",22.5,", ",25.2,")
    assert len(run(changed).rows) == 2 and not run(changed).rows
    film = Radiograph.objects.get(study__acquired_on="2023-02-01", voided_at=None)
    assert [curve.angle_deg for curve in film.curves] == [25.2, 15]


def test_a_jump_under_another_regions_name_is_a_task_until_it_is_linked(clinic):
    run(CLEAN + "0042,Zoë O'Brien,2011-03-04,F,2024-02-01,film,lumbar,left,45,standing,no")
    film, patient = Radiograph.objects.get(study__acquired_on="2024-02-01"), Patient.objects.get(mrn="0042")
    assert clinic.work_items(patient) == ["High", "To confirm"]
    page = clinic.browser("surgeon").get(film.get_absolute_url()).text
    assert "45° curve is larger" in page and "Re-link</a>" in page
    first = Radiograph.objects.get(study__acquired_on="2023-02-01")
    comparing.relink(film.tracked_curves.get(), first.tracked_curves.get(pk=first.curves[1].id), False, clinic.surgeon)
    assert clinic.work_items(patient) == ["High", "High"]


def test_a_changed_side_is_no_second_curve(clinic):
    run(CLEAN)
    assert "with another side" in run(CLEAN.replace("right,32", "left,32")).errors[0]
