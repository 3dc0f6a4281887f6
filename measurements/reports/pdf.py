"""One page about one patient."""

import io
import math
from datetime import date
from itertools import pairwise
from xml.sax.saxutils import escape

from font_roboto import font_files
from reportlab.graphics.shapes import Circle, Drawing, Line, PolyLine, Rect, String
from reportlab.lib.colors import HexColor, white
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.platypus import Flowable, Image, KeepInFrame, Paragraph, SimpleDocTemplate, Spacer, Table

from measurements.models import Treatment
from measurements.progression.history import STANDING
from measurements.progression.wording import day_text
from measurements.reports import chart
from measurements.reports.pictures import annotated_jpeg
from measurements.reports.summary import outcome_lines, taken_text, unmeasured_note
from measurements.trends import Trend

MARGIN, LEFT_WIDTH, FILM_WIDTH, CHART_HEIGHT = 36, 334, 165, 240
GUTTER, DATE_WIDTH = 12, 46
LATEST_ROWS = 20
FONT, BOLD = "Roboto", "RobotoMedium"
for _font in (FONT, BOLD):
    pdfmetrics.registerFont(TTFont(_font, font_files[_font]))


def _text(text: str, size: float = 9, font: str = FONT, colour: str = chart.INK) -> Paragraph:
    return Paragraph(
        escape(text),
        ParagraphStyle("", fontName=font, fontSize=size, leading=size * 1.35, spaceAfter=3, textColor=HexColor(colour)),
    )


def _chart(trend: Trend) -> Drawing:
    (start, end), top, grey = chart.time_span(trend), chart.top_deg(trend), HexColor(chart.GREY)
    left, right, base, height = 20, LEFT_WIDTH - 58, 14, CHART_HEIGHT - 14

    def x(day: date) -> float:
        return left + (right - left) * (day - start) / (end - start)

    def y(angle_deg: float) -> float:
        return base + height * angle_deg / top

    drawing = Drawing(LEFT_WIDTH, CHART_HEIGHT)

    def label(at_x: float, at_y: float, text: str, anchor: str = "start") -> None:
        drawing.add(String(at_x, at_y, text, fontName=FONT, fontSize=7, fillColor=grey, textAnchor=anchor))

    for name, colour, low, high in chart.bands(trend.policy, top):
        drawing.add(
            Rect(
                left,
                y(low),
                right - left,
                y(high) - y(low),
                fillColor=HexColor(colour),
                strokeColor=HexColor("#d5dbe1"),
                strokeWidth=0.3,
            )
        )
        label(left - 3, y(low) - 2, f"{low}°", "end")
        label(right + 3, y((low + high) / 2) - 2, name)
    labelled_at = math.inf
    for day in sorted({film.day for film in trend.evaluation.films}, reverse=True):
        drawing.add(Line(x(day), base, x(day), base - 3, strokeColor=grey, strokeWidth=0.5))
        if labelled_at - x(day) > DATE_WIDTH:
            labelled_at = x(day)
            label(labelled_at, 2, day_text(day), "middle")
    for treatment in trend.treatments:
        at = x(treatment.started_on)
        if treatment.kind == Treatment.Kind.OPERATION:
            drawing.add(Line(at, base, at, y(top), strokeDashArray=[3, 2], strokeWidth=0.7))
            label(at + 2, y(top) - 9, "Operation")
        else:
            drawing.add(
                Rect(
                    at,
                    base,
                    x(min(end, treatment.ended_on or end)) - at,
                    9,
                    fillColor=HexColor("#dde3ea"),
                    strokeColor=None,
                )
            )
            label(at + 2, base + 2, "Brace")
    for number, track in enumerate(trend.tracks):
        ink = HexColor(chart.LINE_COLOURS[number % len(chart.LINE_COLOURS)])
        for run in trend.evaluation.runs[track]:
            line = chart.line_of(run, trend)
            for (day, angle), (next_day, next_angle) in pairwise(line):
                if angle is not None and next_angle is not None:
                    dashes = None if run.series == STANDING else [1, 2]
                    drawing.add(
                        PolyLine(
                            [x(day), y(angle), x(next_day), y(next_angle)],
                            strokeColor=ink,
                            strokeWidth=1.3,
                            strokeDashArray=dashes,
                        )
                    )
        for point in track.points:
            at, up, fill = x(point.film.day), y(point.curve.shown_deg), ink if point.film.reviewed else white
            if point.film.series == STANDING:
                drawing.add(Circle(at, up, 2.5, strokeColor=ink, fillColor=fill))
            else:
                drawing.add(Rect(at - 2.3, up - 2.3, 4.6, 4.6, strokeColor=ink, fillColor=fill))
    return drawing


def _values(trend: Trend) -> list[Flowable]:
    rows = sorted(
        (row for track in trend.tracks for row in trend.rows(track)), key=lambda row: row.point.film.day, reverse=True
    )
    cells = [["Date", "Curve", "Angle", "From reference", "Taken", "Review"]]
    for row in rows[:LATEST_ROWS]:
        film = row.point.film
        change = (
            "reference" if row.is_reference else "not compared" if row.change_deg is None else f"{row.change_deg:+}°"
        )
        review = "flagged for review" if film.flagged else row.film.review_status
        cells.append(
            [
                day_text(film.day),
                row.name,
                f"{row.point.curve.shown_deg}°",
                change,
                taken_text(row.film),
                review + ", side unconfirmed" * (not film.side_confirmed),
            ]
        )
    style = [
        ("FONT", (0, 0), (-1, -1), FONT, 8),
        ("FONT", (0, 0), (-1, 0), BOLD, 8),
        ("LINEBELOW", (0, 0), (-1, -1), 0.3, HexColor("#d5dbe1")),
    ]
    table = Table(
        cells,
        colWidths=[56, 120, 32, 64, 120, 131],
        rowHeights=13,
        style=[*style, ("VALIGN", (0, 0), (-1, -1), "MIDDLE")],
        hAlign="LEFT",
    )
    return [table, _text(f"The latest {LATEST_ROWS} of {len(rows)} values." if len(rows) > LATEST_ROWS else "", 7)]


def _latest_film(trend: Trend) -> list[Flowable]:
    film = next((film for film in reversed(trend.films.values()) if film.curves and film.original), None)
    if film is None or film.current is None:
        return [_text("No measured film.", colour=chart.GREY)]
    signed = f" by {film.current.reviewed_by}" if film.current.reviewed_by else ""
    picture = Image(io.BytesIO(annotated_jpeg(film.current)), FILM_WIDTH, 370, kind="proportional")
    return [
        picture,
        Spacer(0, 3),
        _text(f"{day_text(film.study.acquired_on)}, {film.review_status}{signed}", 8, colour=chart.GREY),
    ]


def patient_pdf(trend: Trend) -> bytes:
    patient = trend.patient
    left: list[Flowable] = [_text(line, 10.5, BOLD) for line in trend.headlines or ["No measured film yet."]]
    left.append(_text(unmeasured_note(trend), font=BOLD))
    left += [
        _text(f"{a.get_priority_display()} alert: {a.sentence}", colour=chart.ALERT_COLOURS[a.priority])
        for a in trend.live_alerts
    ]
    if trend.evaluation.films:
        left += [Spacer(0, 4), _chart(trend), Spacer(0, 4)]
        left += [
            _text(f"— {track.name()}", 8, BOLD, chart.LINE_COLOURS[at % len(chart.LINE_COLOURS)])
            for at, track in enumerate(trend.tracks)
        ]
        left.append(_text("Hollow: unreviewed. Square: in brace, or not standing.", 7, colour=chart.GREY))
    left += [_text(f"{day_text(treatment.started_on)}: {treatment}", 8) for treatment in trend.treatments]
    left += [_text(f"{name}: {'; '.join(texts)}", 8) for name, texts in outcome_lines(trend)]
    follow_up = f" · follow-up {day_text(patient.follow_up_on)}" if patient.follow_up_on else ""
    columns = [
        ("VALIGN", (0, 0), (-1, -1), "TOP"),
        ("LEFTPADDING", (0, 0), (-1, -1), 0),
        ("RIGHTPADDING", (0, 0), (0, 0), GUTTER),
        ("RIGHTPADDING", (1, 0), (1, 0), 0),
    ]
    story = [
        _text(patient.name, 17, BOLD),
        _text(
            f"{patient.mrn} · born {day_text(patient.birth_date)} · {patient.get_sex_display()}{follow_up}",
            colour=chart.GREY,
        ),
        Spacer(0, 8),
        Table([[left, _latest_film(trend)]], colWidths=[LEFT_WIDTH + GUTTER, FILM_WIDTH], style=columns, hAlign="LEFT"),
        *_values(trend),
        Spacer(0, 8),
        _text(
            f"CobbTrack, {day_text(trend.today)}. Not a cleared medical device: "
            "it reports change and does not diagnose.",
            7,
            colour=chart.GREY,
        ),
    ]
    pdf = io.BytesIO()
    margins = dict.fromkeys(("leftMargin", "rightMargin", "topMargin", "bottomMargin"), MARGIN)
    SimpleDocTemplate(pdf, pagesize=A4, title="CobbTrack report", **margins).build(
        [KeepInFrame(0, 0, story, mode="shrink")]
    )
    return pdf.getvalue()
