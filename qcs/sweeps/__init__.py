"""Grids of predictions and simulations, saved to a folder as they run."""
