"""The signals that stop a process in good order: Ctrl-C, `kill`, and a closed terminal."""

import signal
from typing import Any


def on_stop_signals(handler: Any) -> None:
    signal.signal(signal.SIGINT, handler)
    signal.signal(signal.SIGTERM, handler)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # `nohup` asks to outlive the terminal
        signal.signal(signal.SIGHUP, handler)
