"""The Key Object Selection that tells an archive to withdraw a report, as in IHE's IOCM profile."""

from datetime import datetime

import highdicom as hd
from pydicom.dataset import Dataset
from pydicom.sr.codedict import codes
from pydicom.uid import SecondaryCaptureImageStorage

from measurements.exchange.dicom.heading import finished, headed, numbering
from measurements.models import IssuedReport


def _withdrawn_object(report: IssuedReport, sent: dict[str, str]) -> Dataset:
    dataset = headed(report.heading)
    dataset.SOPClassUID = sent["sop_class"]
    dataset.SeriesInstanceUID = sent["series"]
    dataset.SOPInstanceUID = sent["instance"]
    if dataset.SOPClassUID == SecondaryCaptureImageStorage:
        dataset.Rows = dataset.Columns = None  # highdicom tells an image by these
    return dataset


def rejection_note(report: IssuedReport, dated: datetime) -> Dataset:
    """An archive may go on showing what was rejected for its quality, but never what was rejected for safety."""
    is_only_outdated = report.fault == IssuedReport.Fault.REPLACED
    title = codes.DCM.RejectedForQualityReasons if is_only_outdated else codes.DCM.RejectedForPatientSafetyReasons
    objects = [_withdrawn_object(report, sent) for sent in report.sent_objects]
    note = hd.ko.KeyObjectSelectionDocument(
        evidence=objects,
        content=hd.ko.KeyObjectSelection(title, objects, description=f"{report.get_fault_display()}."),
        series_description="Withdrawal of a CobbTrack report",
        **numbering(report, "withdrawal"),
    )
    return finished(note, report, dated)
