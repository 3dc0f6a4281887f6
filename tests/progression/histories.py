"""Short ways to write a history."""

from datetime import date, timedelta
from itertools import count

from measurements.progression.evaluation import evaluate
from measurements.progression.history import CurveValue, FilmValue, History, Seen
from measurements.progression.policy import Policy

START, TODAY = date(2010, 1, 10), date(2026, 1, 1)
_ids = count()


def day(months):
    return START + timedelta(days=round(months * 30.44))


def curve(angle, side="right", levels=("T5", "T12"), region="thoracic", **more):
    return CurveValue(f"c{next(_ids)}", angle, region, side, *levels, **more)


def lumbar(angle, side="left"):
    return curve(angle, side, ("T12", "L4"), "lumbar")


def film(months, *curves, **more):
    return FilmValue(
        f"f{next(_ids)}", day(months), [c if isinstance(c, CurveValue) else curve(c) for c in curves], **more
    )


def films(*angles):
    return [film(6 * n, angle) for n, angle in enumerate(angles)]


def evaluated(films, operations=(), **more):
    return evaluate(History(films, [day(months) for months in operations], **more), Policy(), TODAY)


def alerts(films, operations=(), **more):
    return sorted((a.priority, a.reasons) for a in evaluated(films, operations, **more).alerts)


def closing(films, operations=()):
    found = (finding for alert in evaluated(films, operations).alerts for finding in alert.findings)
    return [Seen(f.point.curve.id, f.angle_deg, f.reason, f.priority) for f in found]
