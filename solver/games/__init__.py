"""The games' definitions, rules, notation and symmetry. No I/O and no search."""
