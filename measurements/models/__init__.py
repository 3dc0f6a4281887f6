"""Rows, their constraints and their queries. Every write goes through `services`."""

from measurements.models.alerts import *  # noqa: F403
from measurements.models.arrivals import *  # noqa: F403
from measurements.models.care import *  # noqa: F403
from measurements.models.exchange import *  # noqa: F403
from measurements.models.films import *  # noqa: F403
from measurements.models.lenke import *  # noqa: F403
from measurements.models.measurements import *  # noqa: F403
from measurements.models.patients import *  # noqa: F403
from measurements.models.records import *  # noqa: F403
from measurements.models.upkeep import *  # noqa: F403
from measurements.models.worklist import *  # noqa: F403
