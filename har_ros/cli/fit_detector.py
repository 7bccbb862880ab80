"""`har fit-detector`."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from har_ros.cli import options


def fit_detector(
    model: Annotated[Path, Argument(help="The model folder whose manifest gets the numbers.")],
    data: Annotated[Path, Option(envvar="HAR_DATA", help="The folder of the public data sets.")],
    cache: Annotated[
        Path, Option(help="Where the models of `har benchmark strangers` are kept. Missing ones are trained.")
    ],
    effort: options.Effort = 1.0,
    jobs: options.Jobs = None,
) -> None:
    """Fit the event detector's numbers, on the tuning people of left-out labs."""
    from har_ros.evaluation.tables import figures_text
    from har_ros.lab.benchmarks.bench import Bench
    from har_ros.lab.benchmarks.detector import fit_detectors
    from har_ros.lab.training.trainer import checked_method
    from har_ros.models.model import Model, check_replaceable
    from har_ros.parallel import DEFAULT_JOBS
    from har_ros.teaching.config import TrainingConfig

    loaded, config = Model.load(model), TrainingConfig(effort=effort)
    check_replaceable(model)
    checked_method(config)
    cache.mkdir(parents=True, exist_ok=True)
    detectors = fit_detectors(Bench(data, cache, config, jobs or DEFAULT_JOBS))
    replace(loaded, detectors=detectors).save(model)
    print(figures_text({kind: asdict(fit) for kind, fit in detectors.items()}))
