from measurements.models import Radiograph
from measurements.services.films import review


def sign_off(clinic, film, **body):
    return clinic.browser("surgeon").post(
        f"{film.get_absolute_url()}sign-off/", {"version": 1, **body}, "application/json"
    )


def test_the_server_computes_every_angle_from_points(clinic):
    film, curve = clinic.measured(), {"upper": "T12", "lower": "L4", "apex": "L2", "angle_deg": 99}
    for lines, words in (
        ([[[5, 5], [5, 5]], [[0, 200], [100, 173]]], "no length"),
        ([[["nan", 0], [1, 1]]] * 2, "could not be read"),
    ):
        assert words in sign_off(clinic, film, curves=[{**curve, "lines": lines}]).json()["message"]
    assert "needs both vertebrae" in sign_off(clinic, film, curves=[curve]).json()["message"]
    assert (
        sign_off(clinic, film, curves=[{**curve, "lines": [[[100, 27], [0, 0]], [[0, 200], [100, 173]]]}]).status_code
        == 200
    )
    [saved] = Radiograph.objects.get().curves
    assert (saved.angle_deg, saved.name) == (30.2, "Right lumbar T12–L4")
    assert sign_off(clinic, film).status_code == 409


def test_compare_from_a_film_takes_its_neighbour(clinic):
    films = [clinic.measured(20, days) for days in (300, 200, 100)]
    for opened, expected in ((0, films[:2]), (1, films[:2]), (2, films[1:])):
        page = clinic.browser("staff").get(f"{clinic.patient.get_absolute_url()}compare/", {"b": films[opened].pk})
        assert [film for _, film, _ in page.context["sides"]] == expected


def test_each_film_shows_its_own_levels(clinic):
    earlier, later, client = clinic.measured(30, 190), clinic.measured(30, 10), clinic.browser("surgeon")
    for film, upper in ((earlier, "T6"), (later, "T4")):
        review.correct(film, 1, clinic.surgeon, film.current.spine, [review.DrawnCurve(upper, "T12")])
    assert "T6–T12: " in client.get(earlier.get_absolute_url()).text
    compared = client.get(f"{clinic.patient.get_absolute_url()}compare/").text
    assert "thoracic T4–T12</td>" in compared and "T6–T12</small>" in compared
