"""The audit of operations: a row for each, with its curve before it, on the first film, and at one and two years."""

from collections.abc import Iterator, Sequence
from datetime import date

from dateutil.relativedelta import relativedelta
from django.db.models import QuerySet

from measurements.care.maturity import age_years, maturity_on
from measurements.histories import operation_of
from measurements.models import Patient, Treatment
from measurements.progression.history import FilmValue, Operation, parameter_key
from measurements.progression.identity import lies_under_implants
from measurements.progression.milestones import upright_films
from measurements.progression.periods import Periods
from measurements.progression.series import Value, sizes_of
from measurements.progression.tracking import Track
from measurements.reports.tables.table import IDENTITY_COLUMNS, Cells, CsvTable, operation_cells
from measurements.spine.parameters import PARAMETERS
from measurements.trends import Trend, trend_of

MONTHS_AFTER = {"one_year": 12, "two_years": 24}
MONTHS_EARLY, MONTHS_LATE = 3, 6  # by which a film may miss its anniversary
TIMES = ("before", "first", *MONTHS_AFTER)
COLUMNS = (
    *IDENTITY_COLUMNS,
    *("diagnosis", "date", "age", "maturity", "procedure", "levels", "revision", "surgeon", "next_operation"),
    *("curve", "curve_id", "posture"),
    *(f"{time}_{what}" for time in TIMES for what in ("date", "angle", "other_angle", "review")),
    "correction_percent",
    *(f"{time}_{what}" for time in TIMES for what in ("scale", "lateral_date", "lateral_scale")),
    *(f"{time}_{parameter.code}_{parameter.unit}" for parameter in PARAMETERS.values() for time in TIMES),
)


def _days_that_count(days: Sequence[date], operated_on: date, periods: Periods) -> dict[str, date]:
    """Never across another correcting operation. A film from the day itself could be before or after."""
    since = max((start.day for start in periods.starts if start.day < operated_on), default=date.min)
    until = min((start.day for start in periods.starts if start.day > operated_on), default=date.max)
    before = [day for day in days if since < day < operated_on]
    after = [day for day in days if operated_on < day < until]
    chosen = {"before": max(before, default=None), "first": min(after, default=None)}
    for time, months in MONTHS_AFTER.items():
        due = operated_on + relativedelta(months=months)
        earliest, latest = due - relativedelta(months=MONTHS_EARLY), due + relativedelta(months=MONTHS_LATE)
        distances = {day: abs(day - due) for day in after if earliest <= day <= latest}
        chosen[time] = min(distances, key=distances.__getitem__, default=None)
    return {time: day for time, day in chosen.items() if day}


def _upright_values(track: Track, trend: Trend) -> list[Value]:
    upright = upright_films(trend.evaluation.films)
    return sizes_of(track, upright[0].series) if upright else []


def _curve_of(operation: Operation, trend: Trend) -> Track | None:
    """The largest that was operated on, then or earlier, as it stood before that."""
    day = operation.day
    values_of = {track: _upright_values(track, trend) for track in trend.evaluation.tracks}

    def size_deg(track: Track) -> int:
        operated_on = max((each for each in track.operated_on if each <= day), default=day)
        values = values_of[track]
        before = [value for value in values if value.day < operated_on]
        return before[-1].angle_deg if before else values[0].angle_deg

    tracks = [track for track, values in values_of.items() if values]
    operated_then = [track for track in tracks if day in track.operated_on]
    operated_earlier = [track for track in tracks if any(each < day for each in track.operated_on)]
    # With no film from before surgery, the largest curve left may be the one that was not fused.
    under_implants = [track for track in tracks if lies_under_implants(values_of[track][0].curve, operation)]
    return max(operated_then or operated_earlier or under_implants or tracks, key=size_deg, default=None)


def _parameter_cells(time: str, film: FilmValue, scale_column: str, curve_id: str | None = None) -> Cells:
    cells: Cells = {}
    for parameter in PARAMETERS.values():
        key = parameter_key(parameter.code, curve_id if parameter.is_for_each_curve else None)
        if value := film.parameters.get(key):
            cells[f"{time}_{value.code}_{value.unit}"] = value.value
            if value.scale:
                cells[f"{time}_{scale_column}"] = value.scale
    return cells


def _curve_cells(track: Track, trend: Trend, operated_on: date) -> Cells:
    periods = trend.evaluation.periods
    values = {value.day: value for value in _upright_values(track, trend)}
    chosen = {time: values[day] for time, day in _days_that_count(list(values), operated_on, periods).items()}
    cells: Cells = {"curve": track.title, "curve_id": trend.tracking_id(track)}
    for time, value in chosen.items():
        own_id = value.point.found.id if value.point and value.point.found else None
        cells |= {
            "posture": value.film.posture,
            f"{time}_date": value.day,
            f"{time}_angle": round(value.curve.angle_deg, 1),
            f"{time}_other_angle": max((c.angle_deg for c in value.film.curves if c.id != own_id), default=None),
            f"{time}_review": "flagged" if value.is_doubted else trend.films[value.film.id].review_status,
        }
        cells |= _parameter_cells(time, value.film, "scale", own_id)
    is_correcting = any(start.day == operated_on for start in periods.starts)
    if is_correcting and "before" in chosen and "first" in chosen and chosen["before"].angle_deg:
        before_deg, first_deg = chosen["before"].angle_deg, chosen["first"].angle_deg
        cells["correction_percent"] = round(100 * (before_deg - first_deg) / before_deg)
    return cells


def _lateral_cells(trend: Trend, operated_on: date) -> Cells:
    films = {film.day: film for film in upright_films(trend.evaluation.laterals)}
    cells: Cells = {}
    for time, day in _days_that_count(list(films), operated_on, trend.evaluation.periods).items():
        cells |= {f"{time}_lateral_date": day, **_parameter_cells(time, films[day], "lateral_scale")}
    return cells


def _rows(patient: Patient) -> Iterator[Cells]:
    trend, growth = trend_of(patient), [entry.record for entry in patient.growth.all()]
    operations = [each for each in trend.treatments if each.kind == Treatment.Kind.OPERATION]
    for operation in operations:
        day = operation.started_on
        cells = operation_cells(operation) | {
            "diagnosis": patient.diagnosis,
            "age": age_years(patient.birth_date, day),
            "maturity": maturity_on(day, patient.birth_date, patient.sex, growth).label.lower(),
            "next_operation": min((each.started_on for each in operations if each.started_on > day), default=None),
        }
        if track := _curve_of(operation_of(operation), trend):
            cells |= _curve_cells(track, trend, day)
        yield cells | _lateral_cells(trend, day)


def _operated_patients() -> QuerySet[Patient]:
    operations = Treatment.objects.filter(kind=Treatment.Kind.OPERATION, voided_at=None)
    return Patient.objects.filter(pk__in=operations.values("patient")).prefetch_related("growth")


OPERATIONS = CsvTable(COLUMNS, _operated_patients, _rows)
