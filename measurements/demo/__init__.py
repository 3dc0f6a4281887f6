"""The demo clinic: fictitious patients, whose drawn films are uploaded and measured like any other."""

from measurements.demo.clinic import populate

__all__ = ["populate"]
