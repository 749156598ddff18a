"""Limits as n grows. Throughout, μ is scaled to 1, so that the link is its nsr."""
