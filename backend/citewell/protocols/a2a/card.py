"""What other agents learn of this one. Anyone may read it, so it names no collection, source or tool."""

from importlib.metadata import version
from typing import Any

from a2a.server.request_handlers.response_helpers import agent_card_to_dict
from a2a.types import (
    AgentCapabilities,
    AgentCard,
    AgentInterface,
    AgentSkill,
    HTTPAuthSecurityScheme,
    SecurityRequirement,
    SecurityScheme,
    StringList,
)


def agent_card(name: str, url: str) -> dict[str, Any]:
    bearer = HTTPAuthSecurityScheme(scheme="bearer", description="An API key with the scope ask, or a sign-in token.")
    skill = AgentSkill(
        id="ask",
        name="Answer a question",
        description="Answers from the documents and business data that the caller may read, and names its sources.",
        tags=["knowledge base", "documents", "business data"],
    )
    card = AgentCard(
        name=name,
        description="A knowledge-base assistant that shows its evidence, or says that it has none.",
        version=version("citewell"),
        supported_interfaces=[
            AgentInterface(url=url, protocol_binding="JSONRPC", protocol_version=each) for each in ("1.0", "0.3")
        ],
        capabilities=AgentCapabilities(streaming=True, push_notifications=False),
        security_schemes={"bearer": SecurityScheme(http_auth_security_scheme=bearer)},
        security_requirements=[SecurityRequirement(schemes={"bearer": StringList()})],
        default_input_modes=["text/plain", "application/json", "image/png", "image/jpeg", "image/webp", "image/gif"],
        default_output_modes=["text/markdown", "text/plain", "application/json"],
        skills=[skill],
    )
    return agent_card_to_dict(card)
