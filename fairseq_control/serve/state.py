"""What the routes share."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request

from fairseq_control.serve.models import Models
from fairseq_control.serve.scheduler import Scheduler


@dataclass(frozen=True)
class State:
    models: Models
    scheduler: Scheduler


async def _state(request: Request) -> State:
    return request.app.state.shared


Shared = Annotated[State, Depends(_state)]  # a route's parameter of this type gets the state
