"""What the routes share."""

from dataclasses import dataclass, field
from typing import Annotated

from fastapi import Depends, Request

from fairseq_control.serve.glossaries import GlossaryStore
from fairseq_control.serve.models import Models
from fairseq_control.serve.scheduler import Scheduler
from fairseq_control.serve.settings import Settings


@dataclass
class State:
    models: Models
    settings: Settings
    glossaries: GlossaryStore
    scheduler: Scheduler = field(default_factory=Scheduler)
    characters: int = 0  # translated in DeepL's protocol since the start


async def _state(request: Request) -> State:
    return request.app.state.shared


Shared = Annotated[State, Depends(_state)]  # a route's parameter of this type gets the state
