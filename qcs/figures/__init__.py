"""Figures in one style: lines for theory, and markers with error bars for simulation.

A plot function takes and returns an ``Axes``, and changes no global style.
"""
