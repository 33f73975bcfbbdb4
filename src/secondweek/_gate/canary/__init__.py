"""A small slice of training, watched against thresholds that were signed before it began."""
