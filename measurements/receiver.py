"""The DICOM receiver: C-ECHO and C-STORE, from listed senders."""

import logging
import tempfile
import threading
from pathlib import Path

from django.conf import settings
from django.db import connection
from pydicom import uid
from pynetdicom import AE, _config, evt
from pynetdicom.association import Association
from pynetdicom.events import Event
from pynetdicom.transport import ThreadedAssociationServer

from cobbtrack.accounts import audit
from measurements.exchange.dicom.pacs import VERIFICATION, limit_silence
from measurements.imaging.dicom import DECODABLE_SYNTAXES
from measurements.imaging.errors import UnreadableFilm
from measurements.imaging.film import read_header
from measurements.services.archive import fetching
from measurements.services.intake import waiting

logger = logging.getLogger(__name__)

SUCCESS, OUT_OF_RESOURCES, CANNOT_UNDERSTAND = 0x0000, 0xA700, 0xC000
SENDER_SILENT_S = 60  # after which it is dropped, and its place is free for another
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
            study_uid = read_header(file).study_uid
            fetching.count_film(study_uid, waiting.take_from_pacs(file, _sender(event)))
    except UnreadableFilm as error:
        audit.refused(_sender(event), f"a film: {error}")
        return CANNOT_UNDERSTAND
    except Exception:
        logger.exception("A film could not be stored.")
        return OUT_OF_RESOURCES  # the sender keeps the film and tries again
    finally:
        connection.close()
    return SUCCESS


def _rejected(event: Event) -> None:
    audit.refused(_sender(event), "a DICOM connection")
    connection.close()


def _delete_leftovers(association: Association) -> None:
    """pynetdicom deletes a film's temporary file only once it has handled the request, and names it only privately."""
    association.join()
    dimse = association.dimse
    half_received = [dimse.message._data_set_file] if dimse.message else []
    never_handled = [request._dataset_file for _, request in dimse.msg_queue.queue if request]
    for file in filter(None, half_received + never_handled):
        file.close()
        Path(file.name).unlink(missing_ok=True)


def _tidy_up_after(event: Event) -> None:
    threading.Thread(target=_delete_leftovers, args=[event.assoc], daemon=True).start()


def receiver(host: str, port: int) -> ThreadedAssociationServer:
    """Listening, but not yet serving."""
    # Films go to the private folder as they arrive, not into memory.
    _config.STORE_RECV_CHUNKED_DATASET = True
    tempfile.tempdir = str(settings.FILE_UPLOAD_TEMP_DIR)
    entity = AE(settings.AE_TITLE)
    entity.network_timeout = SENDER_SILENT_S
    entity.require_calling_aet = settings.DICOM_SENDERS
    entity.add_supported_context(VERIFICATION)
    for sop_class in RADIOGRAPH_CLASSES:
        entity.add_supported_context(sop_class, DECODABLE_SYNTAXES)  # so that a sender transcodes any other
    handlers: list[evt.EventHandlerType] = [
        (evt.EVT_CONN_OPEN, limit_silence),
        (evt.EVT_C_STORE, _store),
        (evt.EVT_REJECTED, _rejected),
        (evt.EVT_ACCEPTED, _tidy_up_after),
    ]
    return entity.make_server((host, port), evt_handlers=handlers, server_class=ThreadedAssociationServer)


def receive(host: str, port: int) -> None:
    """Serve until stopped."""
    with receiver(host, port) as server:
        logger.info("Receiving as %s on %s:%d.", settings.AE_TITLE, host, port)
        server.serve_forever()
