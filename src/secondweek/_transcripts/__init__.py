"""Production logs: reading them, auditing them, and turning them into tasks."""
