"""The pool's process, as `supervisor` starts it. Operators run `stabcore worker` instead."""

import os
import signal
import sys
import threading
import time

from worker import STOP_SECONDS


def _stop_with_supervisor() -> None:
    """Standard input closes when the supervisor wants a stop, and also when it is killed."""
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(STOP_SECONDS)
    os.kill(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    # Ctrl-C reaches the whole process group, but it is the supervisor that orders the stop.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_stop_with_supervisor, name="lifeline", daemon=True).start()

    # Imported last, so that a stop during these slow imports is prompt and quiet.
    from worker.pool import run_pool

    run_pool()
