"""Games between agents: matches, tournaments, grades, records and review."""
