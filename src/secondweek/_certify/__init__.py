"""Whether a trained agent is better than its untrained self, and no worse anywhere else."""
