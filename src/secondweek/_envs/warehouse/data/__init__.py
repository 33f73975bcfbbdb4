"""The synthetic warehouse: a story of what happened, the rows that tell it, and the database that holds them."""
