"""What triage has seen: in a SQLite file that CI can cache, or on a PostgreSQL server that runners share."""
