"""Episodes over HTTP, for trainers in any language."""
