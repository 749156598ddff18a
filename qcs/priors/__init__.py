"""Priors: where the signal x₀ comes from."""
