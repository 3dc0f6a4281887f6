"""Logs that hold no patient details."""

import logging
import traceback


class DiscreetFormatter(logging.Formatter):
    """An exception's text may quote a row or a header, so only its type and its place are written."""

    def format(self, record: logging.LogRecord) -> str:
        if not record.exc_info or not record.exc_info[0]:
            return super().format(record)
        kind, _, trace = record.exc_info
        frames = "".join(traceback.format_tb(trace))
        bare = {
            **record.__dict__,
            "msg": f"{kind.__name__}\n{frames}",
            "args": None,
            "exc_info": None,
            "exc_text": None,
        }
        return super().format(logging.makeLogRecord(bare))
