"""Vertebral corners to centreline, curves and Cobb angles. Needs numpy alone."""
