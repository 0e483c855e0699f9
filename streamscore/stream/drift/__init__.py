"""How far recent events are from the history that their models learned. No I/O and no clock."""
