"""The value of a position: by the rules, a table, a book or search."""
