"""A surgeon's hands on the viewer."""

from playwright.sync_api import expect


def open_film(visitor, film):
    visitor.page.goto(film.get_absolute_url())
    visitor.page.wait_for_function("() => document.querySelector('.stage img')?.naturalWidth")
    return visitor.page


def angles(page):
    return [int(text.rstrip("°")) for text in page.locator(".curve output").all_inner_texts()]


def value(page, code):
    return expect(page.locator(f"[data-code={code}] td"))


def middle_of(element):
    box = element.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def drag(page, start, across_px, down_px):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(start[0] + across_px, start[1] + down_px, steps=3)
    page.mouse.up()


def on_screen(page, point):
    """Where a point of the film is, if the film is not shown mirrored."""
    picture = page.locator(".stage img")
    box = picture.bounding_box()
    scale = box["width"] / int(picture.get_attribute("width"))
    return box["x"] + point[0] * scale, box["y"] + point[1] * scale


def mark(page, points):
    for point in points:
        page.mouse.click(*on_screen(page, point))


def touch(page, *moments):
    """Each moment lists where the fingers are; they lift after the last."""
    screen = page.context.new_cdp_session(page)
    for at, fingers in enumerate([*moments, []]):
        kind = "touchStart" if at == 0 or len(fingers) > len(moments[at - 1]) else "touchMove"
        points = [{"x": x, "y": y, "id": finger} for finger, (x, y) in enumerate(fingers)]
        screen.send("Input.dispatchTouchEvent", {"type": kind if fingers else "touchEnd", "touchPoints": points})
    screen.detach()
