"""Left-over files that name her."""

from contextlib import suppress
from datetime import timedelta

from measurements.identity.people import Identity
from measurements.imaging.errors import UnreadableFilm
from measurements.imaging.film import read_header
from measurements.services.records import leftovers
from measurements.services.records.traces.aliases import Aliases

ARRIVES_WITHIN = timedelta(minutes=1)  # of its last write, as a rule
HEADER_BYTES = 2**16


def _is_hers(leftover: leftovers.Leftover, aliases: Aliases) -> bool:
    with leftover.store.open(leftover.name) as file:
        if not aliases.are_in(file.read(HEADER_BYTES)):
            return False
        file.seek(0)
        try:
            header = read_header(file)
        except UnreadableFilm:
            return True
    # Her number may be no more than the series number of a stranger's film.
    named = Identity(header.mrn, header.patient_name, header.birth_date)
    return not (named.mrn and named.name) or (aliases.resemble(named) and not aliases.is_anothers(named))


def clear_files(aliases: Aliases, has_namesakes: bool) -> None:
    """However young, unless a namesake's film could be arriving this moment."""
    leftovers.clear_what_was_cut_off()
    for leftover in leftovers.orphans() + leftovers.temporary_files() + leftovers.unsent_mail():
        may_be_arriving = has_namesakes and leftover.age < ARRIVES_WITHIN
        with suppress(FileNotFoundError):
            if not may_be_arriving and _is_hers(leftover, aliases):
                leftover.delete()
