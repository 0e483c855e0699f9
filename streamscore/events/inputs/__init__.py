"""Files, frames and topics, read a piece at a time."""
