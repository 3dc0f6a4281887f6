"""The DICOM receiver: C-ECHO and C-STORE, from listed senders."""

import logging
import tempfile

from django.conf import settings
from django.db import connection
from pydicom import uid
from pynetdicom import AE, ALL_TRANSFER_SYNTAXES, _config, evt
from pynetdicom.events import Event
from pynetdicom.sop_class import Verification  # type: ignore[attr-defined]

from cobbtrack.accounts import audit
from measurements.imaging.errors import UnreadableFilm
from measurements.services.intake import waiting

logger = logging.getLogger(__name__)

SUCCESS, OUT_OF_RESOURCES, CANNOT_UNDERSTAND = 0x0000, 0xA700, 0xC000
RADIOGRAPH_CLASSES = (
    uid.ComputedRadiographyImageStorage,
    uid.DigitalXRayImageStorageForPresentation,
    uid.DigitalXRayImageStorageForProcessing,
    uid.SecondaryCaptureImageStorage,
    uid.XRayAngiographicImageStorage,
    uid.XRayRadiofluoroscopicImageStorage,
)


def _sender(event: Event) -> str:
    return f"DICOM: {event.assoc.requestor.ae_title}"


def _store(event: Event) -> int:
    try:
        with event.dataset_path.open("rb") as file:
            waiting.take_from_pacs(file, _sender(event))
    except UnreadableFilm as error:
        audit.refused(_sender(event), str(error))
        return CANNOT_UNDERSTAND
    except Exception:
        logger.exception("A film could not be stored.")
        return OUT_OF_RESOURCES  # the sender keeps the film and tries again
    finally:
        connection.close()
    return SUCCESS


def _rejected(event: Event) -> None:
    audit.refused(_sender(event), "association rejected")
    connection.close()


def receive(host: str, port: int) -> None:
    """Serve until stopped."""
    # Films go to the private folder as they arrive, not into memory.
    _config.STORE_RECV_CHUNKED_DATASET = True
    tempfile.tempdir = str(settings.FILE_UPLOAD_TEMP_DIR)
    entity = AE(settings.AE_TITLE)
    entity.require_calling_aet = settings.DICOM_SENDERS
    entity.add_supported_context(Verification)
    for sop_class in RADIOGRAPH_CLASSES:
        entity.add_supported_context(
            sop_class, [syntax for syntax in ALL_TRANSFER_SYNTAXES if "MPEG" not in uid.UID(syntax).name]
        )
    logger.info("Receiving as %s on %s:%d.", settings.AE_TITLE, host, port)
    entity.start_server((host, port), evt_handlers=[(evt.EVT_C_STORE, _store), (evt.EVT_REJECTED, _rejected)])
