"""The `har` command. Each subcommand imports what it needs when it runs, so that `--help` is quick."""

import io
import os
import signal
import sys

import typer

from har_ros.cli import benchmark, convert, describe, doctor, evaluate, fetch_model, rebuild, run, summary, train
from har_ros.errors import HarError

# Our matrices are too small for thread pools, and OpenCV's own complaints would bury our one line.
ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "OPENCV_LOG_LEVEL": "OFF",
    "OPENCV_FFMPEG_LOGLEVEL": "-8",
}
STOP_SIGNALS = (signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)

app = typer.Typer(
    help="Recognise what people do, alone and in pairs, from a camera and optional wearables.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
COMMANDS = (
    *(run.run, evaluate.evaluate, summary.summary, train.train, describe.describe, convert.convert, doctor.doctor),
    *(fetch_model.fetch_model, benchmark.benchmark),
    *(rebuild.train_lifter, rebuild.train_hands, rebuild.fit_detector, rebuild.fit_image),
)
for command in COMMANDS:
    app.command()(command)


def _stop(*_: object) -> None:
    """Unwind, so that half-written outputs are cleared away. A closing terminal signals twice."""
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt


def main() -> None:
    os.environ.update(ENVIRONMENT | dict(os.environ))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a label or a file's name may not suit the locale
    for number in STOP_SIGNALS:
        if signal.getsignal(number) is not signal.SIG_IGN:  # as under nohup
            signal.signal(number, _stop)
    try:
        app(prog_name="har")
    except HarError as error:
        sys.exit(f"error: {error}")
    except OSError as error:
        sys.exit(f"error: {f'{error.filename}: ' if error.filename else ''}{error.strerror or error}")
