"""Reads logs in any of the usual formats, one conversation at a time."""

from secondweek._transcripts.reading.conversation import Call, Conversation, Message
from secondweek._transcripts.reading.logs import read

__all__ = ["Call", "Conversation", "Message", "read"]
