"""Sending a signed-off measurement to the PACS."""

from django.conf import settings
from pydicom.uid import ExplicitVRLittleEndian, ImplicitVRLittleEndian
from pynetdicom import AE
from pynetdicom.status import code_to_category

from measurements.exchange.structured_report import annotated_capture, structured_report
from measurements.exchange.undelivered import Undelivered
from measurements.models import Measurement

TIMEOUT_S = 10


def send_report(measurement: Measurement, destination: str) -> str:
    """`destination` is AE_TITLE@HOST:PORT."""
    title, address = destination.split("@")
    host, port = address.split(":")
    datasets = [structured_report(measurement), annotated_capture(measurement)]
    entity = AE(settings.AE_TITLE)
    entity.connection_timeout = entity.acse_timeout = entity.dimse_timeout = entity.network_timeout = TIMEOUT_S
    for dataset in datasets:
        entity.add_requested_context(dataset.SOPClassUID, [ExplicitVRLittleEndian, ImplicitVRLittleEndian])
    association = entity.associate(host, int(port), ae_title=title)
    if not association.is_established:
        raise Undelivered("the PACS rejected the association" if association.is_rejected else "the PACS did not answer")
    try:
        if association.rejected_contexts:
            raise Undelivered(f"the PACS does not accept SOP class {association.rejected_contexts[0].abstract_syntax}")
        for dataset in datasets:
            status = association.send_c_store(dataset).get("Status")
            if status is None or code_to_category(status) not in ("Success", "Warning"):
                raise Undelivered("the PACS did not answer" if status is None else f"the PACS answered 0x{status:04X}")
    finally:
        association.release()
    return "report and picture stored"
