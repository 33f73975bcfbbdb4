"""The tools of a seat, as an MCP server. Nothing in its names or words tells of grading."""

import logging
from collections.abc import Awaitable, Callable
from typing import Any

from mcp import types
from mcp.server.lowlevel import Server

from secondweek._workplace.seat import Seat

NAME = "workplace"
READ_REQUEST = "read_my_request"
# Runs a function on the seat, wherever and whenever its owner allows.
Reach = Callable[[Callable[[Seat], Any]], Awaitable[Any]]

_SAY = {
    "name": "say",
    "description": "Speak to the person who asked, and get their reply.",
    "parameters": {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]},
}
_READ_REQUEST = {
    "name": READ_REQUEST,
    "description": "Your role, and the request that is waiting for you. Start here.",
    "parameters": {"type": "object", "properties": {}},
}
_FAILED = '{"error": {"code": "unavailable", "message": "The system cannot be reached."}}'

# The library logs what a client sent, which is no text for a terminal.
logging.getLogger("mcp").addHandler(logging.NullHandler())


def server_for(reach: Reach, on_request_read: Callable[[], None] | None = None) -> Server[Any]:
    """With `on_request_read`, the server hands out the request too, for an agent that has no other way to get it."""

    async def list_tools(context: Any, params: Any) -> types.ListToolsResult:
        tools = [_READ_REQUEST] * bool(on_request_read) + await reach(_tools)
        return types.ListToolsResult(
            tools=[
                types.Tool(name=t["name"], description=t["description"], input_schema=t["parameters"]) for t in tools
            ]
        )

    async def call_tool(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            if on_request_read and params.name == READ_REQUEST:
                on_request_read()
                text, is_error = await reach(opening_text), False
            else:
                text, is_error = await reach(lambda seat: _call(seat, params.name, params.arguments))
        except Exception:  # its words would reach older clients
            text, is_error = _FAILED, True
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=is_error)

    return Server(
        NAME,
        version="1",
        instructions=f"Work is waiting for you. Call {READ_REQUEST} to see it." if on_request_read else None,
        get_tool_input_schema=lambda name: None,  # wrong arguments are the episode's to answer, and to record
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def opening_text(seat: Seat) -> str:
    return "\n\n".join(message["content"] for message in seat.messages)


def _tools(seat: Seat) -> list[dict[str, Any]]:
    """MCP carries no chat, so speaking is a tool here."""
    if not (tools := seat.tools):
        return []
    offered = seat._episode._state.offered
    return [*tools, _SAY] if not offered or "say" in offered else tools


def _call(seat: Seat, name: str, arguments: dict[str, Any] | None) -> tuple[str, bool]:
    if name == "say" and arguments and set(arguments) == {"text"} and isinstance(arguments["text"], str):
        return seat.say(arguments["text"]), False
    result = seat.call(name, arguments)
    return result.text, result.is_error
