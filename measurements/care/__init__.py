"""Maturity, plans and recall. These make tasks and lists, not alerts, and they never prescribe."""
