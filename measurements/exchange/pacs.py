"""Goes as soon as deliveries call `services.archive.sending`."""

from measurements.exchange.undelivered import Undelivered


def send_report(measurement: object, destination: str) -> str:
    raise Undelivered("not sent")
