"""Following each curve from film to film, by its side and its levels."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from measurements.progression.history import CurveValue, FilmValue
from measurements.spine.levels import LEVELS, curve_name, opposite

LEAST_OVERLAP = 0.5  # of the shorter curve
SAME_REGION_ONLY = 0.01  # the overlap of an imported value with a curve of its region at unusual levels
CLEAR_CURVE_DEG = 10  # a smaller curve's side is mostly noise
USUAL_LEVELS = {"thoracic": ("T5", "T12"), "thoracolumbar": ("T9", "L3"), "lumbar": ("T12", "L4")}


@dataclass(frozen=True, eq=False)
class Point:
    """One curve on one film."""

    film: FilmValue
    curve: CurveValue


@dataclass(eq=False)
class Track:
    points: list[Point] = field(default_factory=list)

    @property
    def latest(self) -> Point:
        """The newest of the points that are best to go by."""
        return max(self.points, key=lambda point: (-_doubt(point.film), point.film.day))

    def on(self, film: FilmValue) -> Point | None:
        return next((point for point in self.points if point.film.id == film.id), None)

    def was_there(self, film: FilmValue) -> bool:
        """On this film or on a like one of its day."""
        return any((point.film.day, point.film.series) == (film.day, film.series) for point in self.points)

    def name(self, point: Point | None = None) -> str:
        curve = (point or self.latest).curve
        confirmed = (p.curve.side for p in self.points if p.film.side_confirmed and p.curve.side == curve.side)
        return curve_name(next(confirmed, None), curve.region, curve.upper, curve.lower)


def _doubt(film: FilmValue) -> int:
    """Doubtful films are tracked last, so that they never change how the sound ones are linked."""
    return 2 * (not film.is_compared) + film.flagged


def film_order(film: FilmValue) -> tuple[Any, ...]:
    """By day; within one, the film that counts comes first. Upload order plays no part."""
    values = sorted((-c.angle_deg, c.region, c.side or "", c.upper or "", c.lower or "") for c in film.curves)
    return (film.day, not film.reviewed, film.flagged, values, film.series, film.id)


def level_overlap(a: CurveValue, b: CurveValue) -> float:
    """From 0 (other levels) to 1 (the same levels), whatever the sides."""
    if not (a.upper or b.upper):
        return float(a.region == b.region)
    (top_a, end_a), (top_b, end_b) = (
        map(LEVELS.index, (c.upper, c.lower) if c.upper and c.lower else USUAL_LEVELS[c.region]) for c in (a, b)
    )
    shared = min(end_a, end_b) - max(top_a, top_b)
    if shared < LEAST_OVERLAP * min(end_a - top_a, end_b - top_b):
        return SAME_REGION_ONLY if a.region == b.region and not (a.upper and b.upper) else 0.0
    return shared / (max(end_a, end_b) - min(top_a, top_b))


def _likeness(a: CurveValue, b: CurveValue) -> float:
    return level_overlap(a, b) if a.side == b.side or None in (a.side, b.side) else 0.0


def _mirrored(film: FilmValue) -> FilmValue:
    curves = [replace(curve, side=curve.side and opposite(curve.side)) for curve in film.curves]
    return replace(
        film, curves=curves, tilts_deg={level: [-tilt for tilt in tilts] for level, tilts in film.tilts_deg.items()}
    )


def _flips(film: FilmValue, other: FilmValue) -> list[bool]:
    """For each clear curve that the two films share, whether it lies on opposite sides."""
    theirs = [curve for curve in other.curves if curve.shown_deg >= CLEAR_CURVE_DEG and curve.side]
    flipped = []
    for curve in film.curves:
        twin = max(theirs, key=lambda their: (level_overlap(curve, their), their.side == curve.side), default=None)
        # An imported "thoracic" is the small curve above the main one only if nothing fits it better.
        is_outdone = any(own.region == curve.region and own.angle_deg > curve.angle_deg for own in film.curves)
        least = SAME_REGION_ONLY if is_outdone else 0
        if twin and curve.side and curve.shown_deg >= CLEAR_CURVE_DEG and level_overlap(curve, twin) > least:
            flipped.append(curve.side != twin.side)
    return flipped


def settle_sides(films: Iterable[FilmValue]) -> tuple[list[FilmValue], set[str]]:
    """The films in order, those of unconfirmed side mirrored where they must have been; and the ids of these."""
    ordered = sorted(films, key=film_order)
    sound = [film for film in ordered if not _doubt(film)]
    # Work outwards from the first film whose side is known, so that an earlier unconfirmed one can yield to it.
    start = next((at for at, film in enumerate(sound) if film.side_confirmed), 0)
    settled: dict[str, FilmValue] = {}
    mirrored: set[str] = set()
    for film in [*sound[start:], *reversed(sound[:start]), *filter(_doubt, ordered)]:
        witnesses = sorted(
            (other for other in settled.values() if not _doubt(other)), key=lambda other: abs(other.day - film.day)
        )
        # The nearest film that has something to say: one straightened by a brace has not.
        flips = next(filter(None, (_flips(film, other) for other in witnesses)), [False])
        # A bending film reverses small curves for real.
        if not film.side_confirmed and film.posture != "bending" and all(flips):
            mirrored.add(film.id)
        settled[film.id] = _mirrored(film) if film.id in mirrored else film
    return [settled[film.id] for film in ordered], mirrored


def _affinity(track: Track, film: FilmValue, curve: CurveValue, linked: set[str]) -> float:
    if any(point.curve.id in linked for point in track.points):
        return 3.0
    if curve.is_new:
        return 0.0
    nearest = sorted(track.points, key=lambda point: (_doubt(point.film), abs(point.film.day - film.day)))[:2]
    likeness = [_likeness(curve, point.curve) for point in nearest]
    # The film before last lets a curve survive one odd reading, but the last one decides a contest.
    return likeness[0] + 0.2 * likeness[-1]


def track_curves(films: Sequence[FilmValue]) -> list[Track]:
    """Link the curves of films from `settle_sides`. Each track's points are in the films' order."""
    links = defaultdict(set)
    for curve in (curve for film in films for curve in film.curves if curve.same_as):
        links[curve.id].add(str(curve.same_as))
        links[str(curve.same_as)].add(curve.id)
    tracks: list[Track] = []
    for film in sorted(films, key=_doubt):
        waiting = sorted(film.curves, key=lambda curve: (-curve.angle_deg, curve.region, curve.side or ""))
        offers = [
            (_affinity(track, film, curve, links[curve.id]), track, curve) for track in tracks for curve in waiting
        ]
        for affinity, track, curve in sorted(offers, key=lambda offer: -offer[0]):
            if affinity > 0 and curve in waiting and not track.on(film):
                track.points.append(Point(film, curve))
                waiting.remove(curve)
        tracks += [Track([Point(film, curve)]) for curve in waiting]
    place = {film.id: at for at, film in enumerate(films)}
    for track in tracks:
        track.points.sort(key=lambda point: place[point.film.id])
    return tracks


def angle_at_levels_deg(film: FilmValue, curve: CurveValue) -> float | None:
    """The film's angle between another film's end vertebrae; negative where it bends the other way."""
    if not (curve.upper and curve.lower and {curve.upper, curve.lower} <= film.tilts_deg.keys()):
        return None
    opening = film.tilts_deg[curve.upper][0] - film.tilts_deg[curve.lower][1]
    return opening if curve.side == "right" else -opening
