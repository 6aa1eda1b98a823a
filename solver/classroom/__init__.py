"""A class's work: its roster and repositories, its marks, its tournament, and their pages."""
