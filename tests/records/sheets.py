"""Histories for tests, and ways to take them in and out."""

import csv
import io

import openpyxl

from cobbtrack.accounts.audit import COMMAND_LINE
from measurements.services.alerts.evaluating import catch_up
from measurements.services.records.history_import import import_history
from measurements.services.records.importing.plan import Answers

CLEAN = """\
mrn,name,birth_date,sex,date,event,region,side,angle,posture,in_brace
0042,Zoë O'Brien,2011-03-04,F,2023-02-01,film,thoracic,right,22.5,standing,no
0042,Zoë O'Brien,2011-03-04,F,2023-02-01,film,thoracolumbar,left,15,standing,no
0042,Zoë O'Brien,2011-03-04,F,2023-08-25,film,thoracic,right,32,standing,no
B-2,Bo Berg,2009-12-11,M,2022-05-06,surgery,,,,,
B-2,Bo Berg,2009-12-11,M,2022-04-03,film,lumbar,left,30,supine,yes
"""
ROWS = [line.split(",") for line in CLEAN.splitlines()]


def run(data, actor=COMMAND_LINE, **answers):
    plan = import_history(data if isinstance(data, bytes) else data.encode(), Answers(**answers), actor)
    catch_up()
    return plan


def xlsx(rows, prepare=lambda sheet: None):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    prepare(book.active)
    book.save(file)
    return file.getvalue()


def downloaded(clinic, name):
    return clinic.browser("surgeon").get(f"/patients/{name}/").getvalue()


def rows_in(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))
