"""The table file: sorted keys to small values, plus metadata. It knows no game.

A key is a pair of integers, a group and a member of it. `docs/tables.md` gives the bytes.
Only `arrays` imports NumPy.
"""
