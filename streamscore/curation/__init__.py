"""Typicality: which rows stand for their class, and which do not belong to it."""
