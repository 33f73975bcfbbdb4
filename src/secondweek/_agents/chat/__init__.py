"""Chat models, and the loop that seats one at an episode. The SDKs are imported on use."""

from secondweek._agents.chat.agents import chat_agent
from secondweek._agents.chat.model import Call, Message, Model, ModelFault, Reply
from secondweek._agents.chat.opening import is_model, model_of, open_model
from secondweek._agents.chat.options import ModelOptions

__all__ = [
    "Call",
    "Message",
    "Model",
    "ModelFault",
    "ModelOptions",
    "Reply",
    "chat_agent",
    "is_model",
    "model_of",
    "open_model",
]
