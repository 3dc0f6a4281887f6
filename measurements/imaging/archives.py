"""Zipped disc exports."""

import zipfile
from typing import IO

from measurements.imaging.errors import UnreadableFilm

MAX_ARCHIVE_BYTES = 2 * 2**30
MAX_ARCHIVE_FILES = 2000
MAX_UNPACKED_BYTES = 4 * 2**30


def is_archive(file: IO[bytes]) -> bool:
    start = file.read(4)
    file.seek(0)
    return start in (b"PK\x03\x04", b"PK\x05\x06")


def open_archive(file: IO[bytes]) -> tuple[zipfile.ZipFile, list[zipfile.ZipInfo]]:
    """The archive and its files. The limits are checked against its directory, before anything is unpacked."""
    try:
        archive = zipfile.ZipFile(file)
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise UnreadableFilm("The zip file is cut off or damaged. Make or copy it again.") from error
    members = [member for member in archive.infolist() if not member.is_dir()]
    if not members:
        raise UnreadableFilm("The zip file is empty.")
    if len(members) > MAX_ARCHIVE_FILES:
        raise UnreadableFilm(f"The zip file holds {len(members)} files, more than the limit of {MAX_ARCHIVE_FILES}.")
    if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
        raise UnreadableFilm(f"The zip file unpacks to more than the limit of {MAX_UNPACKED_BYTES // 2**30} GB.")
    if any(member.flag_bits & 1 for member in members):
        raise UnreadableFilm("The zip file is protected by a password. Unpack it, and drop the folder instead.")
    return archive, members
