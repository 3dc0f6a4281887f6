"""A phantom as the DICOM file that a radiography unit would write."""

from datetime import date

import numpy as np
from numpy.typing import NDArray
from pydicom.dataset import Dataset, FileMetaDataset
from pydicom.uid import ComputedRadiographyImageStorage, ExplicitVRLittleEndian, generate_uid


def phantom_dicom(pixels: NDArray[np.uint8], mrn: str, name: str, birth_date: date, acquired_on: date) -> Dataset:
    film = Dataset()
    film.file_meta = FileMetaDataset()
    film.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
    film.SpecificCharacterSet = "ISO_IR 192"
    film.SOPClassUID, film.Modality = ComputedRadiographyImageStorage, "CR"
    film.StudyInstanceUID, film.SeriesInstanceUID = generate_uid(), generate_uid()
    film.PatientID, film.PatientName, film.PatientBirthDate = (
        mrn,
        "^".join(reversed(name.rsplit(" ", 1))),
        f"{birth_date:%Y%m%d}",
    )
    film.StudyDate, film.SeriesDescription = f"{acquired_on:%Y%m%d}", "Synthetic phantom"
    film.ViewPosition, film.PatientOrientation = "AP", ["L", "F"]
    film.set_pixel_data(pixels.astype(np.uint16) * 16, "MONOCHROME2", 12)
    return film
