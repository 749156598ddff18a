"""Quantizers that minimise σ²/μ²."""
