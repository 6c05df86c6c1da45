"""Quantities, text, fields, releases, errors and results. Nothing here does I/O."""
