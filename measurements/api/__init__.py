"""The REST API and the FHIR endpoint."""
