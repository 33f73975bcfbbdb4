"""Agents: baselines, the chat-model loop, and a user's own."""
