"""Decoders: a solver with weights that are free of n, and its theory if it has one."""
