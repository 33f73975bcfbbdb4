"""The gate through which an environment enters training. Importing this package does not import SQLAlchemy."""
