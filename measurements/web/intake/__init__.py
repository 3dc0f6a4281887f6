"""Patients and films coming in, and putting their details right."""
