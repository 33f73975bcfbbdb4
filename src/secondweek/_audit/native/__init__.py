"""The audit of an environment written on `secondweek.authoring`: a self-test, and an adversarial preflight."""
