"""Seeded measurement matrices. In each, the entries have a mean square of 1."""
