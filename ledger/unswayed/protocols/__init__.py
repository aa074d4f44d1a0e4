"""Runs deliberations on models, and records them as they happen. docs/running.md is the guide."""

from unswayed.protocols.agents import Agent, Moderator
from unswayed.protocols.loading import load_spec
from unswayed.protocols.panel import Result
from unswayed.protocols.proposer import Proposer
from unswayed.protocols.running import run
from unswayed.protocols.specs import Panel, Stream
from unswayed.protocols.stream_state import Winner
from unswayed.protocols.survey import Survey

__all__ = ["Agent", "Moderator", "Panel", "Proposer", "Result", "Stream", "Survey", "Winner", "load_spec", "run"]
