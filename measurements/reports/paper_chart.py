"""A plot drawn for a PDF."""

from datetime import date
from itertools import pairwise

from reportlab.graphics.shapes import Circle, Drawing, Line, Rect, String
from reportlab.lib.colors import HexColor, white
from reportlab.pdfbase.pdfmetrics import stringWidth

from measurements.models import Treatment
from measurements.progression.wording import day_text
from measurements.reports.paper import FONT
from measurements.reports.plot import BRACE_GREY, GREY, RULE, Mark, Plot, Shape, Trace

LABEL_PT, LEFT_PT, RIGHT_PT, FOOT_PT, BAR_PT = 7, 20, 58, 14, 9
Box = tuple[float, float, float, float]  # left, bottom, right, top


class PaperChart:
    def __init__(self, plot: Plot, width_pt: float, height_pt: float) -> None:
        self.plot, self.drawing = plot, Drawing(width_pt, height_pt)
        self._right, self._top = width_pt - RIGHT_PT, height_pt
        self._labelled: list[Box] = []
        self._draw_bands()
        for treatment in plot.treatments:
            self._draw_treatment(treatment)
        for trace in plot.traces:
            self._draw_trace(trace)
        self._label_values()

    def _x(self, day: date) -> float:
        return LEFT_PT + (self._right - LEFT_PT) * (day - self.plot.start) / (self.plot.end - self.plot.start)

    def _y(self, value: float) -> float:
        return FOOT_PT + (self._top - FOOT_PT) * (value - self.plot.low) / (self.plot.high - self.plot.low)

    def _label(self, x: float, y: float, words: str, anchor: str = "start", colour: str = GREY) -> bool:
        """Only where it covers no other label and no point."""
        width = stringWidth(words, FONT, LABEL_PT)
        left = x - width * {"start": 0, "middle": 0.5, "end": 1}[anchor]
        box = (left - 1, y - 1, left + width + 1, y + LABEL_PT - 1)
        if any(box[0] < b[2] and b[0] < box[2] and box[1] < b[3] and b[1] < box[3] for b in self._labelled):
            return False
        self._labelled.append(box)
        if colour != GREY:  # a value, which a line may cross
            self.drawing.add(Rect(left, y - 1, width, LABEL_PT, fillColor=white, fillOpacity=0.7, strokeColor=None))
        self.drawing.add(String(left, y, words, fontName=FONT, fontSize=LABEL_PT, fillColor=HexColor(colour)))
        return True

    def _draw_bands(self) -> None:
        for band in self.plot.bands:
            low, high = self._y(band.low), self._y(band.high)
            outline = {"strokeColor": HexColor(RULE), "strokeWidth": 0.3}
            self.drawing.add(
                Rect(LEFT_PT, low, self._right - LEFT_PT, high - low, fillColor=HexColor(band.colour), **outline)
            )
            self._label(self._right + 3, (low + high) / 2 - 2, band.name)
        for tick in self.plot.ticks:
            self._label(LEFT_PT - 3, self._y(tick) - 2, f"{tick}°", "end")

    def _draw_treatment(self, treatment: Treatment) -> None:
        x = self._x(treatment.started_on)
        if treatment.kind == Treatment.Kind.BRACE:
            width = self._x(min(self.plot.end, treatment.ended_on or self.plot.end)) - x
            self.drawing.add(Rect(x, FOOT_PT, width, BAR_PT, fillColor=HexColor(BRACE_GREY), strokeColor=None))
            self._label(x + 2, FOOT_PT + 2, "Brace")
        elif treatment.procedure == Treatment.Procedure.LENGTHENING:
            self.drawing.add(Line(x, FOOT_PT, x, FOOT_PT + BAR_PT, strokeWidth=0.7))
            self._label(x + 2, FOOT_PT + 2, "Lengthening")
        else:
            self.drawing.add(Line(x, FOOT_PT, x, self._top, strokeDashArray=[3, 2], strokeWidth=0.7))
            self._label(x + 2, self._top - 9, "Operation")

    def _draw_trace(self, trace: Trace) -> None:
        for line in trace.lines:
            style = {"strokeColor": HexColor(trace.colour), "strokeWidth": 1.3}
            for (day, value), (next_day, next_value) in pairwise(line.points):
                if value is not None and next_value is not None:
                    ends = (self._x(day), self._y(value), self._x(next_day), self._y(next_value))
                    self.drawing.add(Line(*ends, strokeDashArray=[1, 2] if line.is_dotted else None, **style))
        for mark in trace.marks:
            self._draw_mark(mark, trace.colour)

    def _draw_mark(self, mark: Mark, colour: str) -> None:
        x, y, ink = self._x(mark.day), self._y(mark.value), HexColor(colour)
        fill = ink if mark.is_reviewed else white
        if mark.shape is Shape.CROSS:
            self.drawing.add(Line(x - 2.5, y - 2.5, x + 2.5, y + 2.5, strokeColor=ink))
            self.drawing.add(Line(x - 2.5, y + 2.5, x + 2.5, y - 2.5, strokeColor=ink))
        elif mark.shape is Shape.CIRCLE:
            self.drawing.add(Circle(x, y, 2.5, strokeColor=ink, fillColor=fill))
        else:
            self.drawing.add(Rect(x - 2.3, y - 2.3, 4.6, 4.6, strokeColor=ink, fillColor=fill))
        self._labelled.append((x - 2.5, y - 2.5, x + 2.5, y + 2.5))

    def _label_values(self) -> None:
        for trace in self.plot.traces:
            for mark in self.plot.labelled_marks(trace):
                x, y = self._x(mark.day), self._y(mark.value)
                if not self._label(x, y + 5, mark.text, "middle", trace.colour):
                    self._label(x, y - 10, mark.text, "middle", trace.colour)
        for day in sorted({mark.day for trace in self.plot.traces for mark in trace.marks}, reverse=True):
            x = self._x(day)
            self.drawing.add(Line(x, FOOT_PT, x, FOOT_PT - 3, strokeColor=HexColor(GREY), strokeWidth=0.5))
            self._label(x, 2, f" {day_text(day)} ", "middle")
