"""Orthonormal bases in which real signals and images are nearly sparse."""
