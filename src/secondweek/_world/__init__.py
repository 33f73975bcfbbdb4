"""SQLite state, its change log, money and keyed randomness."""
