"""What other systems read and write: FHIR, DICOM reports, webhooks and spreadsheets."""
