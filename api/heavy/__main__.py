"""A process for heavy requests. Its standard input is the pipe to the API that started it."""

import os
import signal
import sys
from multiprocessing.connection import Connection

from worker import NICENESS

if __name__ == "__main__":
    # These reach the whole process group, but the API lets requests in flight finish.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.SIG_IGN)
    os.nice(NICENESS)

    from api.heavy.serving import serve

    serve(Connection(os.dup(sys.stdin.fileno())))
