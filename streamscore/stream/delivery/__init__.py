"""Read a topic and write what follows from it, so that no fault loses any of the output."""

from streamscore.stream.delivery.delivery import Delivery, open_delivery
from streamscore.stream.delivery.progress import Changes
from streamscore.stream.delivery.status import Status

__all__ = ["Changes", "Delivery", "Status", "open_delivery"]
