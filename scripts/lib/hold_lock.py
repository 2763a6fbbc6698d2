"""Takes a file lock, says so on stdout, and holds it until stdin closes. Node has no flock of its own."""

import fcntl
import signal
import sys

signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C needs no traceback.

with open(sys.argv[1], "a") as lock:
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        print(f"> waiting for another build to release {sys.argv[1]}", file=sys.stderr)
        fcntl.flock(lock, fcntl.LOCK_EX)
    print("locked", flush=True)
    sys.stdin.read()
