import re

import numpy as np
from playwright.sync_api import expect

from tests.films import days_ago, dicom, encoded, phantom


def angle(page, number=0):
    return int(page.locator(".curve output").nth(number).inner_text().rstrip("°"))


def drag(page, handle, down_px):
    box = page.locator(".handle").nth(handle).bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x, y + down_px, steps=3)
    page.mouse.up()


def test_a_surgeons_day(site, visit):
    patient = site.add_patient()
    behind = dicom(taken=days_ago(190), pixels=phantom(20)[0][:, ::-1].copy(), PatientOrientation=["R", "F"])
    earlier, later = (site.upload(patient, film, posture="standing") for film in (behind, dicom(32)))
    automatic = site.result(later)["major_angle"]
    cobb = visit(site).sign_in("surgeon")
    page = cobb.page
    cobb.inspects("worklist")
    cobb.click("Ada Lovelace")
    expect(page.locator(".headline")).to_have_text(
        re.compile(r"Right thoracic T\d–\w+, 3\d°, up 1\d° in 6 months, unreviewed")
    )
    cobb.inspects("patient")
    cobb.click("Copy for notes")
    assert "Right thoracic" in page.evaluate("navigator.clipboard.readText()")
    with page.expect_download() as download:
        cobb.click("PDF")
    assert download.value.path().read_bytes().startswith(b"%PDF")

    # Two visits, one of them stored from behind, face the same way and zoom together.
    cobb.click("Compare")
    cobb.sees("Change in 6 months")
    cobb.inspects("compare")
    for stage in page.locator(".stage").all():
        assert stage.locator(".cobb .angle").bounding_box()["x"] < stage.locator(".centreline").bounding_box()["x"]
    heights = [line.bounding_box()["height"] for line in page.locator(".centreline").all()]
    page.locator(".stage").first.hover()
    page.mouse.wheel(0, -100)
    page.wait_for_function(
        "height => document.querySelectorAll('.centreline')[1].getBBox().height > 1.15 * height", arg=heights[1]
    )

    # The viewer.
    page.goto(f"/studies/{later}/")
    expect(page.locator(".vertebra")).to_have_count(17)
    cobb.inspects("viewer")
    page.keyboard.press("b")
    expect(page.locator(".marker")).to_have_text(["L", "R"])
    page.keyboard.press("b")
    cobb.click("Invert")
    page.get_by_label("Brightness").fill("1.5")
    expect(page.locator(".stage img")).to_have_css("filter", "invert(1) brightness(1.5) contrast(1)")
    cobb.click("Overlays")
    expect(page.locator(".cobb")).to_have_count(0)
    cobb.click("Overlays")
    start = angle(page)
    drag(page, 1, 6)
    assert angle(page) > start + 4
    page.keyboard.press("Control+z")
    assert angle(page) == start
    cobb.fill({"Upper end vertebra of curve 1": "T8"})
    assert angle(page) < start - 5
    cobb.click("Undo")
    cobb.click("Add curve")
    expect(page.locator(".cobb")).to_have_count(2)
    cobb.click("Remove curve 2")
    upper = page.get_by_label("Upper end vertebra of curve 1").input_value()
    cobb.click("Vertebrae and levels")
    cobb.fill({"Vertebra": "T1", "Its true level": "T2"}, "Renumber")
    expect(page.get_by_label("Upper end vertebra of curve 1")).to_have_value(f"T{int(upper[1:]) + 1}")
    cobb.click("Undo")
    page.locator(".handle").nth(1).focus()
    for _ in range(2):
        page.keyboard.press("Shift+ArrowUp")
    corrected = angle(page)
    assert corrected < start - 8

    # A colleague has the same version open, and saves second.
    colleague = visit(site).sign_in("surgeon")
    colleague.page.goto(f"/studies/{later}/")
    expect(colleague.page.locator("#sign")).to_be_enabled()
    cobb.click("Save and sign off (A)")
    cobb.sees("Signed off for Ada Lovelace")
    colleague.page.keyboard.press("a")
    colleague.sees("nothing was overwritten")
    assert "409" in colleague.faults.pop()
    assert abs(site.result(later)["major_angle"] - corrected) <= 0.5

    # One key accepts the next film, and then there are none.
    expect(page.locator("#sign")).to_be_enabled()
    page.keyboard.press("a")
    cobb.sees("Nothing is waiting")
    assert site.result(earlier)["review_status"] == "accepted"
    page.goto(f"/studies/{later}/")
    cobb.sees(re.compile(rf"Automatic: \S+ {int(automatic + 0.5)}°"))
    expect(page.locator("#history li")).to_have_count(2)

    # The network fails on a film: it is turned, then measured wholly by hand.
    failed = site.upload(patient, encoded(np.tile(np.arange(256, dtype=np.uint8), (128, 1))), acquired_on=days_ago(2))
    assert site.result(failed)["status"] == "refused"
    page.goto(f"/studies/{failed}/")
    cobb.inspects("viewer-failed")
    cobb.click("Turn left")
    expect(page.locator("#history")).to_contain_text("turned 90°")
    cobb.click("Measure by hand")
    for x, y in ((400, 200), (500, 227), (400, 400), (500, 373)):
        page.locator(".stage").click(position={"x": x, "y": y})
    assert angle(page) == 30
    cobb.click("Save and sign off (A)")
    cobb.sees("Signed off")
    assert site.result(failed)["major_angle"] == 30.2

    # The alert is closed with a decision, and an operation recorded.
    page.get_by_role("link", name=re.compile("measured 30°")).click()
    cobb.inspects("alert")
    cobb.click("Acknowledge only")
    cobb.sees("Acknowledged by Dr Cobb")
    cobb.fill({"Decision": "Discuss surgery", "Next visit": days_ago(-30)}, "Close alert")
    cobb.sees("is closed")
    page.goto(f"/patients/{patient}/")
    cobb.click("Record operation")
    cobb.inspects("operation")
    cobb.fill(
        {
            "Date of the operation": days_ago(1),
            "Procedure": "Posterior fusion",
            "Upper level": "T4",
            "Lower level": "L1",
        },
        "Save",
    )
    expect(page.locator("#chart")).to_contain_text("Posterior fusion T4–L1")
    page.goto(f"/studies/{later}/")
    cobb.click("Re-link")
    cobb.fill({"This curve is": "A new curve: none of the earlier ones"}, "Save")
    cobb.sees("In the trend")
    assert site.alerts() == []
