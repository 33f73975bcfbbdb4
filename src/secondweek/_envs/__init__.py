"""The shipped environments, written on `secondweek.authoring` alone."""
