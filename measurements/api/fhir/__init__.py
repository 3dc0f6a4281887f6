"""FHIR R4: read and search."""
