"""Marks for a student's work, against perfect play."""
