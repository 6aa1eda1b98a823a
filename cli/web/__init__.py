"""The explorer page and the tournament site, which share one board component."""
