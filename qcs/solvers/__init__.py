"""Solvers. Each returns a certified answer, or raises ``ConvergenceError``."""
