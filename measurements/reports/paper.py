"""The type, tables and page that the printed reports share."""

import io
from collections.abc import Sequence
from xml.sax.saxutils import escape

from font_roboto import font_files
from reportlab.lib.colors import HexColor
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.platypus import Flowable, KeepInFrame, Paragraph, SimpleDocTemplate, Table

from measurements.reports.plot import INK, RULE

MARGIN_PT, WIDTH_PT, GUTTER_PT = 36, 511, 12
FONT, BOLD = "Roboto", "RobotoMedium"
for _font in (FONT, BOLD):
    pdfmetrics.registerFont(TTFont(_font, font_files[_font]))


def text(words: str, size: float = 9, font: str = FONT, colour: str = INK) -> Paragraph:
    style = ParagraphStyle("", fontName=font, fontSize=size, leading=size * 1.35, textColor=HexColor(colour))
    style.spaceAfter = size / 3
    return Paragraph(escape(words), style)


def table(cells: Sequence[Sequence[str]], widths_pt: Sequence[float]) -> Table:
    """The first row is the heading."""
    style = [
        ("FONT", (0, 0), (-1, -1), FONT, 7.5),
        ("FONT", (0, 0), (-1, 0), BOLD, 7.5),
        ("LINEBELOW", (0, 0), (-1, -1), 0.3, HexColor(RULE)),
        ("VALIGN", (0, 0), (-1, -1), "BOTTOM"),
        ("LEFTPADDING", (0, 0), (-1, -1), 0),
        ("TOPPADDING", (0, 0), (-1, -1), 1.5),
        ("BOTTOMPADDING", (0, 0), (-1, -1), 1.5),
    ]
    return Table(cells, colWidths=widths_pt, style=style, hAlign="LEFT")


def side_by_side(columns: Sequence[Sequence[Flowable]], widths_pt: Sequence[float]) -> Table:
    style = [("VALIGN", (0, 0), (-1, -1), "TOP"), ("LEFTPADDING", (0, 0), (-1, -1), 0)]
    style += [("RIGHTPADDING", (0, 0), (-1, -1), GUTTER_PT), ("RIGHTPADDING", (-1, 0), (-1, 0), 0)]
    return Table([[list(column) for column in columns]], colWidths=widths_pt, style=style, hAlign="LEFT")


def one_page(title: str, story: list[Flowable]) -> bytes:
    """Shrunk, if need be, to fit."""
    pdf = io.BytesIO()
    margins = dict.fromkeys(("leftMargin", "rightMargin", "topMargin", "bottomMargin"), MARGIN_PT)
    SimpleDocTemplate(pdf, pagesize=A4, title=title, **margins).build([KeepInFrame(0, 0, story, mode="shrink")])
    return pdf.getvalue()
