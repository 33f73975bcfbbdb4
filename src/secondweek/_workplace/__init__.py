"""What the agent works in: tools, roles, people, approvals, layers. No goal is in here."""
