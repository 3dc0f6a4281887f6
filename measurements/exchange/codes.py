"""The codes and words that DICOM and FHIR share."""

from pydicom.sr.codedict import codes
from pydicom.sr.coding import Code

COBB_ANGLE = codes.SCT.CobbAngle
SCOLIOSIS_XRAY = Code("24930-0", "LN", "XR Spine Views for scoliosis")
REGIONS = {
    "thoracic": codes.SCT.ThoracicSpine,
    "thoracolumbar": codes.SCT.ThoracoLumbarSpine,
    "lumbar": codes.SCT.LumbarSpine,
}
UNITS = {"deg": Code("deg", "UCUM", "degree"), "mm": Code("mm", "UCUM", "millimeter")}
SIDE_UNCONFIRMED = "The film's side is unconfirmed, so the sign may be the wrong way round."
