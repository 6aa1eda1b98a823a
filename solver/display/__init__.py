"""Games as people are shown them: in words, and on pages."""
