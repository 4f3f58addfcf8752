"""The ledger as it is listed."""

from pair.models.ledger import Booking

NOTHING_YET = "Nothing in the ledger today."


def line_of(booking: Booking) -> str:
    return f"{booking.at.astimezone():%H:%M} {booking.kind:8} {booking.text}"
