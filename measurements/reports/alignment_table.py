"""Curves and parameters before surgery, on the first upright film after it, and on the latest."""

from collections.abc import Sequence
from dataclasses import dataclass

from measurements.progression.history import FilmValue, parameter_key
from measurements.progression.milestones import milestones
from measurements.spine.calibration import SCALE_NAMES
from measurements.spine.parameters import PARAMETERS, Parameter, ParameterValue
from measurements.trends import Trend


@dataclass(frozen=True)
class Column:
    heading: str
    film: FilmValue


@dataclass(frozen=True)
class Row:
    name: str
    cells: list[str]
    code: str = ""  # of a parameter


@dataclass(frozen=True)
class AlignmentTable:
    heading: str
    columns: list[Column]
    rows: list[Row]
    notes: list[str]


def value_on(film: FilmValue, parameter: Parameter, trend: Trend) -> ParameterValue | None:
    """A parameter that each curve has is given for the one that is now the major curve."""
    if not parameter.is_for_each_curve:
        return film.parameters.get(parameter.code)
    point = trend.tracks[0].on(film) if trend.tracks else None
    return film.parameters.get(parameter_key(parameter.code, point.found.id)) if point and point.found else None


def values_of(parameter: Parameter, trend: Trend) -> list[tuple[FilmValue, ParameterValue]]:
    """On every film that has it, oldest first."""
    films = trend.evaluation.laterals if parameter.view == "lateral" else trend.evaluation.films
    values = [(film, value_on(film, parameter, trend)) for film in films]
    return [(film, value) for film, value in values if value]


def _has_a_doubtful_sign(value: ParameterValue) -> bool:
    return value.is_side_unconfirmed and value.parameter.shown(value.value) != 0


def notes_on(values: Sequence[ParameterValue]) -> list[str]:
    notes = []
    if scales := dict.fromkeys(SCALE_NAMES[value.scale] for value in values if value.scale):
        notes.append(f"Scale: {'; '.join(scales)}.")
    if len(scales) > 1:
        notes.append("Lengths with different kinds of scale cannot be compared.")
    if any(value.parameter.has_side for value in values):
        notes.append("Offsets and leans are positive to the patient's right, and tilts with the left side higher.")
    if any(_has_a_doubtful_sign(value) for value in values):
        notes.append("? marks a sign that rests on an unconfirmed side.")
    return notes


def cell_text(value: ParameterValue | None) -> str:
    if value is None:
        return "–"
    return f"{value.text}?" if _has_a_doubtful_sign(value) else value.text


def _columns(films: Sequence[FilmValue], trend: Trend) -> list[Column]:
    before, first, latest = milestones(films, trend.evaluation.periods)
    first_heading = f"First {first.posture}" if first and trend.evaluation.periods.starts else "First"
    named = {"Before surgery": before, first_heading: first, "Latest": latest}
    return [Column(heading, film) for heading, film in named.items() if film]


def _curve_rows(columns: Sequence[Column], trend: Trend) -> list[Row]:
    rows = []
    for track in trend.evaluation.current_tracks:
        points = [track.on(column.film) for column in columns]
        rows.append(Row(track.name(), [f"{point.curve.shown_deg}°" if point else "–" for point in points]))
    return rows


def _table(view: str, films: Sequence[FilmValue], trend: Trend) -> AlignmentTable | None:
    columns, rows, shown = _columns(films, trend), [], []
    for parameter in PARAMETERS.values():
        values = [value_on(column.film, parameter, trend) for column in columns]
        had = [value for value in values if value]
        if parameter.view == view and had:
            name = had[-1].name if len({value.levels for value in had}) == 1 else parameter.name
            rows.append(Row(name, [cell_text(value) for value in values], parameter.code))
            shown += had
    if not rows:
        return None
    curves = _curve_rows(columns, trend) if view == "frontal" else []
    return AlignmentTable(view.capitalize(), columns, curves + rows, notes_on(shown))


def alignment_tables(trend: Trend) -> list[AlignmentTable]:
    tables = [_table("frontal", trend.evaluation.films, trend), _table("lateral", trend.evaluation.laterals, trend)]
    return [table for table in tables if table]
