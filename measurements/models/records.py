"""What imports and merges remember."""

from django.db import models

from measurements.models.patients import Patient


class ImportedRow(models.Model):
    """A spreadsheet row as it was imported, so that importing it again undoes no correction made since."""

    patient = models.ForeignKey(Patient, models.CASCADE, related_name="imported_rows")
    key = models.CharField(max_length=100)
