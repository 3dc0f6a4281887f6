import zipfile
from base64 import b64encode
from datetime import date

from playwright.sync_api import expect

from tests.films import days_ago, dicom, history_csv, png


def test_a_staff_members_day(site, visit, tmp_path):
    sam = visit(site)
    page = sam.page
    page.goto("/")
    sam.inspects("sign-in")
    sam.sign_in("staff").inspects("worklist-empty")

    # A new patient, and one film that is measured without a reload.
    sam.click("New patient")
    sam.inspects("new-patient")
    sam.fill(
        {
            "Record number": "A-1",
            "Name": "Ada Lovelace",
            "Birth date": "2012-01-01",
            "Sex": "Female",
            "Surgeon": "Dr Cobb",
        },
        "Create patient",
    )
    sam.inspects("patient-empty")
    patient_page, [worker] = page.url, site.children("worker")
    paused = [worker, *worker.children()]
    for process in paused:
        process.suspend()
    page.get_by_label("Film", exact=True).set_input_files({"name": "a.png", "mimeType": "image/png", "buffer": png(20)})
    sam.click("Upload")
    sam.sees("Give the date")
    page.get_by_label("Film", exact=True).set_input_files({"name": "a.png", "mimeType": "image/png", "buffer": png(20)})
    sam.fill({"Date taken": days_ago(190)}, "Upload")
    sam.sees("Queued")
    page.evaluate("window.isSamePage = true")
    for process in paused:
        process.resume()
    sam.sees("Measured")
    expect(page.locator("#chart .point")).to_have_count(1)
    assert page.evaluate("window.isSamePage")

    # A folder with a zipped disc, a loose picture, a letter and a film whose number is someone else's.
    (folder := tmp_path / "today").mkdir()
    with zipfile.ZipFile(folder / "disc.zip", "w") as disc:
        disc.writestr("DICOM/IM1", dicom(32))
        disc.writestr("DICOM/IM2", dicom(ViewPosition="LL"))
        disc.writestr("DICOM/IM3", dicom(25, mrn="N-9", name="Nia <b>New", SeriesDescription="SPINE IN BRACE"))
        disc.writestr("DICOM/IM4", dicom(25)[:900_000])
        disc.writestr("autorun.inf", "[autorun]")
    (folder / "outside.dcm").write_bytes(dicom(40, name="Bo Berg", born=date(2009, 9, 9)))
    (folder / "photo.png").write_bytes(png(25, seed=2))
    sam.click("Add films")
    page.get_by_label("Choose a folder").set_input_files(folder)
    sam.sees("Sent 3 of 3")
    expect(page.locator("#outcomes tr", has_text="autorun.inf")).to_contain_text("Skipped")
    expect(page.locator(".arrival img")).to_have_count(5)
    expect(page.get_by_role("group", name="DICOM/IM4")).to_contain_text("cut off")
    held = page.get_by_role("group", name="outside.dcm")
    expect(held).to_contain_text("Bo Berg (A-1, born 9 Sep 2009), but that record number belongs to Ada Lovelace")
    sam.sees("New patient: Nia <b>New")
    sam.inspects("intake")
    for name in ("outside.dcm", "DICOM/IM4"):
        page.get_by_role("group", name=name).get_by_role("button", name="Discard").click()
    expect(page.locator(".arrival")).to_have_count(4)
    sam.fill({"Posture where not stated": "Sitting", "Brace where not stated": "Out of brace"})
    sam.fill({"Posture where not stated": "Standing"})
    for name, brace in (("DICOM/IM1", "false"), ("DICOM/IM3", "true")):
        row = page.get_by_role("group", name=name)
        assert [row.get_by_label(label).input_value() for label in ("Posture", "Brace")] == ["standing", brace]
    sam.click("File the ticked films")
    sam.sees("Filed 3 films")
    sam.fill({"Record number": "N-9", "Date taken": days_ago(200)}, "File the ticked films")
    sam.sees("Filed 1 film for Nia")

    # Dropped on the page a second time, a film counts once.
    page.goto(patient_page)
    sam.sees("See alert")
    sam.click("Several, or a disc")
    dropped = page.evaluate_handle(
        "bytes => { const data = new DataTransfer(); data.items.add(new File([Uint8Array.from(atob(bytes), "
        "c => c.charCodeAt(0))], 'again.png')); return data }",
        b64encode(png(20)).decode(),
    )
    page.dispatch_event("#drop", "drop", {"dataTransfer": dropped})
    sam.sees("It counts once")

    # Mistakes are undone, and the alert follows.
    page.goto(patient_page)
    page.locator(".film-card").last.click()
    expect(page.locator(".cobb")).to_have_count(1)
    expect(page.locator("#sign, .handle")).to_have_count(0)
    sam.click("Edit details")
    sam.inspects("edit-film")
    sam.fill({"Date taken": days_ago(1)}, "Save")
    page.goto(patient_page)
    sam.sees("Withdrawn")
    page.locator(".film-card").first.click()
    sam.click("Fix this film")
    sam.click("Void")
    sam.fill({"Reason": "Another child's film"}, "Void")
    sam.sees("Voided")

    page.goto("/patients/import/")
    page.get_by_label("CSV or xlsx file").set_input_files(
        {"name": "past.csv", "mimeType": "text/csv", "buffer": history_csv((900, 22), (700, 30), mrn="A-7")}
    )
    sam.click("Preview")
    sam.sees("This would add 1 new patient, 2 curve values")
    sam.inspects("import")
    sam.click("Import")
    sam.sees("Added 1 new patient")
    page.goto(patient_page)
    sam.click("More")
    sam.click("Merge a duplicate")
    sam.fill({"The other patient's record number": "A-7"}, "Merge")
    sam.inspects("merge")
    sam.click("Merge")
    sam.sees("was merged into this record")
    sam.click("Brace")
    sam.fill({"Worn from": days_ago(5)}, "Save")
    sam.click("Growth")
    sam.fill({"Risser grade": "2", "Height (cm)": 151.5}, "Save")
    sam.sees("Risser 2")
    sam.click("Patients")
    sam.inspects("patients")
    sam.fill({"Name or record number": "lovel"}, "Search")
    expect(page.locator("tbody tr")).to_have_count(1)
    assert not any(detail in site.log for detail in ("Lovelace", "Berg", "Nia", "A-1", "Traceback", "ERROR"))
