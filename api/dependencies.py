"""What routes are handed. They are coroutines so that none costs a trip to the thread pool."""

from typing import Annotated, cast

from fastapi import Depends, Request

from stabcore.store import Store
from worker.sweeper import Sweeper


async def _store(request: Request) -> Store:
    return cast(Store, request.app.state.store)


async def _sweeper(request: Request) -> Sweeper:
    return cast(Sweeper, request.app.state.sweeper)


CurrentStore = Annotated[Store, Depends(_store)]
CurrentSweeper = Annotated[Sweeper, Depends(_sweeper)]
