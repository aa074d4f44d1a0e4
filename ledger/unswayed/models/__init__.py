"""Chat clients. Any callable that takes a `Request` and returns a `Reply` or a string can stand in for one."""

from unswayed.models.anthropic import AnthropicModel
from unswayed.models.chat import Model, ModelError, Reply, Request
from unswayed.models.openai import OpenAIModel

__all__ = ["AnthropicModel", "Model", "ModelError", "OpenAIModel", "Reply", "Request"]
