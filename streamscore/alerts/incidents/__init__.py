"""Alerts that are alike and too many to be chance, grouped into incidents."""
