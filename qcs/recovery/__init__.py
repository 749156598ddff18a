"""Real signals: acquiring them, and getting them back with nothing to tune."""
