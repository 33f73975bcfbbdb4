"""A user's own environment, loaded by its path."""

import depot

environment = depot.environment()
