"""The cells of a CSV or xlsx file, under its header row."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from charset_normalizer import from_bytes

from measurements.spreadsheets.columns import REQUIRED, Header
from measurements.spreadsheets.errors import EncodingError, SheetError
from measurements.spreadsheets.workbook import read_sheets

MAX_BYTES = 20 * 2**20
MAX_ROWS = 50_000
HEADER_WITHIN_ROWS = 30
DELIMITERS = ",;\t|"
# Excel's plain "CSV" is in the code page of the computer's country, and nothing in the file says which.
ENCODINGS = {
    "cp1252": "Western European (Windows-1252)",
    "cp1250": "Central European (Windows-1250)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp1257": "Baltic (Windows-1257)",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Simplified Chinese (GB 18030)",
    "cp950": "Traditional Chinese (Big5)",
    "cp949": "Korean (Windows-949)",
    "mac_roman": "Western European (older Macs)",
    "utf_8": "Unicode (UTF-8)",
}
Cells = Sequence[Any]


@dataclass(frozen=True)
class Row:
    number: int  # as the spreadsheet counts
    cells: dict[str, Any]  # by column; empty ones are left out


@dataclass(frozen=True)
class Sheet:
    header: Header
    rows: list[Row]
    encoding: str | None = None  # of a CSV file

    @property
    def is_unicode(self) -> bool:
        return self.encoding is None or self.encoding.startswith("utf")


def _decoded(data: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, and the encoding that it was read in."""
    if encoding:
        try:
            return data.decode(encoding).removeprefix("\ufeff"), encoding
        except UnicodeError as error:
            raise EncodingError(f"The file is not text in {encoding}. Choose another encoding.") from error
    text = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best()
    if text is None:
        raise EncodingError(
            "The file is neither an .xlsx workbook nor text in UTF-8, UTF-16 or Windows-1252. Choose its encoding."
        )
    return str(text), text.encoding


def _tidy(cell: Any) -> Any:
    if cell is None:
        return ""
    return " ".join(cell.split()) if isinstance(cell, str) else cell


def _rows_under(header: Header, rows: Iterator[tuple[int, Cells]], is_text: bool) -> Iterator[Row]:
    for number, untidy in rows:
        cells = [_tidy(cell) for cell in untidy]
        if all(cell == "" for cell in cells) or header.is_repeated_by(cells):
            continue
        if is_text and any(cells[len(header.cells) :]):
            raise SheetError(
                f"Row {number} has more cells than the header. Put quotes round a value that holds a comma."
            )
        given = {column: cells[place] for column, place in header.places.items() if place < len(cells)}
        yield Row(number, {column: cell for column, cell in given.items() if cell != ""})


def _best_header(table: Iterable[Cells]) -> tuple[Header, Iterator[tuple[int, Cells]]]:
    """The first row that has every required column, or else the nearest to it; and the rows that follow."""
    best, rows = Header.of([]), enumerate(table, 1)
    for _, cells in islice(rows, HEADER_WITHIN_ROWS):
        best = min(best, Header.of(cells), key=lambda header: len(header.missing))
        if not best.missing:
            break
    return best, rows


def _sheets(tables: Iterable[tuple[str, Iterable[Cells]]], encoding: str | None) -> dict[str, Sheet]:
    found: dict[str, Sheet] = {}
    missing = list(REQUIRED)
    for title, table in tables:
        header, rows = _best_header(table)
        missing = min(missing, header.missing, key=len)
        if not header.missing:
            header.check()
            under = _rows_under(header, rows, is_text=encoding is not None)
            found[title] = Sheet(header, list(islice(under, MAX_ROWS + 1)), encoding)
            if encoding:
                break  # the other delimiters cut the same text
    if not found:
        raise SheetError(f"No header row with all the columns was found. Missing: {', '.join(missing)}.")
    return {title: sheet for title, sheet in found.items() if sheet.rows}


def _text_sheets(data: bytes, encoding: str | None) -> dict[str, Sheet]:
    text, encoding = _decoded(data, encoding)
    readers = (
        (delimiter, csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True))
        for delimiter in DELIMITERS
    )
    try:
        return _sheets(readers, encoding)
    except csv.Error as error:
        raise SheetError(f"The CSV text is broken: {error}.") from error


def read_sheet(data: bytes, encoding: str | None = None) -> Sheet:
    if len(data) > MAX_BYTES:
        raise SheetError(f"The file is larger than the limit of {MAX_BYTES // 2**20} MB. Split it.")
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise SheetError("This is an old or password-protected Excel file. Save it as .xlsx or CSV, with no password.")
    sheets = _sheets(read_sheets(data).items(), None) if data.startswith(b"PK") else _text_sheets(data, encoding)
    if not sheets:
        raise SheetError("There are no rows under the header.")
    if len(sheets) > 1:
        raise SheetError(f"Several sheets hold rows ({', '.join(sheets)}). Import one at a time.")
    [sheet] = sheets.values()
    if len(sheet.rows) > MAX_ROWS:
        raise SheetError(f"The file has more than the limit of {MAX_ROWS:,} rows. Split it.")
    return sheet
