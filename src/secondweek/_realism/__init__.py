"""How often a judge takes our episode for the real one."""
