"""What the adapters and the exports share. Nothing here imports a framework."""
