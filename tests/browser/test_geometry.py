"""The browser's angles and names against the server's, on the same spines."""

from dataclasses import asdict

import numpy as np

from measurements.spine.curves import Vertebra, curve_between, curve_from_lines
from measurements.spine.geometry import whole_degrees
from measurements.spine.landmarks import forward
from measurements.spine.levels import LEVELS, curve_name, patient_side

IN_THE_BROWSER = """async (cases) => {
  const { curveName, forward, measured } = await import("/static/cobbtrack/spine.js");
  return cases.map(({ curve, film }) => {
    const values = measured(curve, film);
    return [values.shownDeg, values.convexity, values.apex, curveName(values, film), forward(film.landmarks)];
  });
}"""


def case_and_answer(seed):
    rng = np.random.default_rng(seed)
    box = np.array([[-40, -20], [40, -20], [-40, 20], [40, 20]])
    vertebrae = [
        Vertebra(level, (box + rng.normal(0, 8, (4, 2)) + [rng.normal(400, 30), 60 * at]).round(1).tolist())
        for at, level in enumerate(LEVELS)
    ]
    upper, lower = (LEVELS[at] for at in sorted(rng.choice(len(LEVELS), 2, replace=False)))
    lines = rng.uniform(0, 900, (2, 2, 2)).round(1).tolist() if seed % 2 else None
    curve = curve_from_lines(upper, lower, *lines) if lines else curve_between(vertebrae, upper, lower)
    facing, is_confirmed = str(rng.choice(["front", "behind"])), bool(rng.integers(2))
    name = curve_name(patient_side(curve.convexity, facing) if is_confirmed else None, curve.region, apex=curve.apex)
    landmarks = {"S1_upper": rng.uniform(0, 900, (2, 2)).tolist()}
    film = {"vertebrae": [asdict(each) for each in vertebrae], "landmarks": landmarks}
    case = {
        "curve": {"upper": upper, "lower": lower, "apex": None, "lines": lines},
        "film": film | {"facing": facing, "isSideConfirmed": is_confirmed},
    }
    return case, [whole_degrees(curve.angle_deg), curve.convexity, curve.apex, name, forward(landmarks)]


def test_the_browser_computes_what_the_server_does(clinic, visit):
    cases, answers = zip(*map(case_and_answer, range(150)), strict=True)
    page = visit(clinic).page
    page.goto("/")
    assert page.evaluate(IN_THE_BROWSER, list(cases)) == list(answers)
