"""DICOM reports, and talking to the archive."""
