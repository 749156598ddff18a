"""Monte Carlo at a finite n."""
