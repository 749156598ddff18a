"""Regularizers: the structure that a decoder expects of the signal."""
