"""The cells of a CSV or xlsx file, under its header row."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import openpyxl
from charset_normalizer import from_bytes

MAX_BYTES = 10 * 2**20
MAX_UNPACKED_BYTES = 200 * 2**20
MAX_ROWS = 50_000
HEADER_WITHIN_ROWS = 30
Row = tuple[int, dict[str, Any]]  # its number in the spreadsheet, and its cells by column


class SheetError(ValueError):
    """A file that cannot be read as a table at all."""


def _column_name(cell: Any) -> str:
    """Without case, spacing, punctuation or a unit in brackets."""
    return re.sub(r"\(.*?\)|[^a-z]", "", str(cell or "").lower())


def _tables(data: bytes) -> Iterator[tuple[str, Iterable[Sequence[Any]]]]:
    """Each way to see the file as a table: the sheets of a workbook, or the text cut by each delimiter."""
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise SheetError("This is an old or password-protected Excel file. Save it as .xlsx or CSV, with no password.")
    if not data.startswith(b"PK"):
        text = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best()
        if text is None:
            raise SheetError("The file is neither CSV text nor an .xlsx workbook. Save it as CSV UTF-8 or as .xlsx.")
        for delimiter in ",;\t|":
            yield "", csv.reader(io.StringIO(str(text), newline=""), delimiter=delimiter, skipinitialspace=True)
        return
    try:
        if sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MAX_UNPACKED_BYTES:
            raise SheetError(
                f"The workbook unpacks to more than the limit of {MAX_UNPACKED_BYTES // 2**20} MB. Split it."
            )
        for sheet in openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # some programs state them wrongly
            yield sheet.title, list(islice(sheet.iter_rows(values_only=True), 20 * MAX_ROWS))
    except SheetError:
        raise
    except Exception as error:  # openpyxl raises errors of every type
        raise SheetError("The workbook is damaged, or is not an .xlsx file. Save it again as .xlsx or CSV.") from error


def _rows_under(
    header: Sequence[str], rows: Iterator[tuple[int, Sequence[Any]]], wanted: dict[str, str]
) -> Iterator[Row]:
    for number, cells in rows:
        values = [" ".join(cell.split()) if isinstance(cell, str) else "" if cell is None else cell for cell in cells]
        if all(value == "" for value in values) or list(map(_column_name, cells)) == header:
            continue
        if isinstance(cells, list) and any(values[len(header) :]):
            raise SheetError(
                f"Row {number} has more cells than the header. Put quotes round a value that holds a comma."
            )
        named = dict(zip(header, values, strict=False))
        yield number, {column: named.get(name, "") for name, column in wanted.items()}


def read_rows(data: bytes, columns: Sequence[str]) -> list[Row]:
    if len(data) > MAX_BYTES:
        raise SheetError(f"The file is larger than the limit of {MAX_BYTES // 2**20} MB. Split it.")
    wanted = {_column_name(column): column for column in columns}
    found: dict[str, list[Row]] = {}
    missing = list(columns)
    try:
        for title, table in _tables(data):
            rows = enumerate(table, 1)
            for _, cells in islice(rows, HEADER_WITHIN_ROWS):
                header = list(map(_column_name, cells))
                missing = min(missing, [column for name, column in wanted.items() if name not in header], key=len)
                if wanted.keys() <= set(header):
                    if twice := [column for name, column in wanted.items() if header.count(name) > 1]:
                        raise SheetError(f"The header has the column {twice[0]} twice.")
                    found[title] = list(islice(_rows_under(header, rows, wanted), MAX_ROWS + 1))
                    break
            if "" in found:
                break
    except csv.Error as error:
        raise SheetError(f"The CSV text is broken: {error}.") from error
    filled = {title: rows_found for title, rows_found in found.items() if rows_found}
    if not found:
        raise SheetError(f"No header row with all the columns was found. Missing: {', '.join(missing)}.")
    if len(filled) != 1:
        raise SheetError(
            f"Several sheets hold rows ({', '.join(filled)}). Import one at a time."
            if filled
            else "There are no rows under the header."
        )
    [result] = filled.values()
    if len(result) > MAX_ROWS:
        raise SheetError(f"The file has more than the limit of {MAX_ROWS:,} rows. Split it.")
    return result
