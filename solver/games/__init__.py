"""Rules, notation and symmetry of the three games. No I/O and no search."""
