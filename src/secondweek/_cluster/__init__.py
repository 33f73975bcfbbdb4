"""Working on other machines: what to send there, and a Ray cluster to send it to."""
