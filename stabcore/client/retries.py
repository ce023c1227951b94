"""Which requests are sent again, and how soon."""

import httpx
from tenacity import (
    RetryCallState,
    Retrying,
    retry_if_exception_type,
    retry_if_result,
    stop_after_attempt,
    wait_exponential,
    wait_random,
)

# After these the service has done nothing, so any request may be sent again.
TURNED_AWAY = (408, 429)
NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout)
# After these it may have.
INTERRUPTED = (502, 503, 504)
LOST = (httpx.NetworkError, httpx.TimeoutException, httpx.RemoteProtocolError)
LONGEST_PAUSE_SECONDS = 60

_backoff = wait_exponential(0.125, max=LONGEST_PAUSE_SECONDS) + wait_random(0, 0.25)


def retrying(retries: int, *, repeatable: bool) -> Retrying:
    """Calls a function that sends a request, and gives its last response or raises its last error.

    `repeatable` says that doing it twice is the same as doing it once.
    """
    statuses = TURNED_AWAY + INTERRUPTED if repeatable else TURNED_AWAY
    return Retrying(
        retry=retry_if_exception_type(LOST if repeatable else NEVER_SENT)
        | retry_if_result(lambda response: response.status_code in statuses),
        stop=stop_after_attempt(1 + retries),
        wait=_pause,
        retry_error_callback=lambda state: state.outcome and state.outcome.result(),
    )


def _pause(state: RetryCallState) -> float:
    if state.outcome and not state.outcome.failed:
        asked = state.outcome.result().headers.get("Retry-After", "")
        if asked.isdecimal():
            return min(int(asked), LONGEST_PAUSE_SECONDS)
    return _backoff(state)
