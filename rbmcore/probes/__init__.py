"""Questions put to a run's model: how it does on held-out rows, and what one update does."""
