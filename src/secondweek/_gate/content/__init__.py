"""What a revision is made of: finding its files, naming them by one digest, storing and restoring them."""
