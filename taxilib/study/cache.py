"""Results kept on disk, so that each thing is computed once however many chapters need it."""

import hashlib
import os
import pickle
import site
import sys
import sysconfig
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, fields, is_dataclass
from functools import cache, cached_property
from importlib import metadata
from pathlib import Path
from typing import Any

import cloudpickle
import joblib
import numpy as np
import pandas as pd
from filelock import FileLock, Timeout

from taxilib.errors import InputError
from taxilib.paths import PACKAGE, bundled, cache_folder
from taxilib.sources.files import replacing

NUMERICAL_PACKAGES = (
    *("numpy", "scipy", "pandas", "scikit-learn", "xgboost", "pymoo", "statsmodels", "kmodes"),
    *("matplotlib", "seaborn", "metar", "airportsdata", "shapely", "pyproj", "simpy", "networkx"),
)


@cache
def versions() -> dict[str, str]:
    """Return the installed version of each package that results depend on."""
    installed = {found.name.lower().removesuffix("-cpu"): found.version for found in metadata.distributions()}
    return {name: installed[name] for name in ("taxilib", *NUMERICAL_PACKAGES)}


def content_digest(paths: Iterable[Path]) -> str:
    """Return one digest of the files' bytes."""
    whole = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            whole.update(hashlib.file_digest(file, "sha256").digest())
    return whole.hexdigest()


@cache
def library_digest() -> str:
    """Return a digest that changes with the library's code, its data files or its dependencies."""
    own_data = [path for path in bundled("data").rglob("*.yml") if path.parent.name != "studies"]
    return digest([content_digest(sorted([*PACKAGE.rglob("*.py"), *own_data])), versions()])


def digest(value: Any) -> str:
    """Return a digest of a value's content. Equal tables agree however they lie in memory."""
    if isinstance(value, pd.Index):
        value = value.to_frame(index=False)
    if isinstance(value, pd.DataFrame | pd.Series):
        frame = pd.DataFrame(value)
        value = [
            type(value).__name__,
            repr(list(frame.dtypes.items())),
            pd.util.hash_pandas_object(frame).values,
        ]
    elif isinstance(value, list | tuple):
        value = [digest(item) for item in value]
    elif isinstance(value, dict):
        value = [(key, digest(item)) for key, item in value.items()]
    elif is_dataclass(value) and not isinstance(value, type):
        value = digest([type(value), *(getattr(value, field.name) for field in fields(value))])
    elif not isinstance(value, str | int | float | np.ndarray | Path | None):
        value = cloudpickle.dumps(value)  # a function or model written in a notebook counts with its code
    return joblib.hash(value)[:20]


def own_code() -> str:
    """Return a digest of the user's code that a call can reach by name: added models, and own modules."""
    home = "taxilib.evaluation.regressors"
    models = getattr(sys.modules.get(home), "REGRESSORS", {})
    added = {name: make for name, make in models.items() if getattr(make, "__module__", None) != home}
    packages = (site.getusersitepackages(), *site.getsitepackages())
    installed = (str(PACKAGE), sysconfig.get_path("stdlib"), sys.prefix, *packages)
    files = {str(getattr(module, "__dict__", {}).get("__file__")) for module in list(sys.modules.values())}
    own = [Path(name) for name in sorted(files) if name.endswith(".py") and not name.startswith(installed)]
    return digest([added, content_digest(filter(Path.is_file, own))])


def results_folder() -> Path:
    """Return the folder of results that this version of the library made."""
    folder = Path(os.environ.get("TAXILIB_RESULTS") or cache_folder() / "results") / library_digest()
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@dataclass
class Call:
    """A function call whose result is stored under a digest of the function and its arguments."""

    function: Callable[..., Any]
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    depends_on: str = ""  # what else decides the result, such as the content of the files it reads

    @cached_property
    def path(self) -> Path:
        """Return the file that holds the result, once there is one."""
        key = digest([self.function, self.args, sorted(self.kwargs.items()), self.depends_on])
        return results_folder() / f"{key}.pickle"


def _alone(function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    # Otherwise scikit-learn would send each tree of a forest across the cluster too.
    with joblib.parallel_config(backend="sequential", n_jobs=1):
        return function(*args, **kwargs)


def _compute(calls: list[Call], wait: bool, scheduler: str | None = None) -> None:
    """Store the missing results. Wait for those that another chapter is computing now, or pass over them."""
    with ExitStack() as held:
        missing = []
        for call in calls:
            with suppress(Timeout):
                held.enter_context(FileLock(call.path.with_suffix(".lock"), timeout=-1 if wait else 0))
                missing += [] if call.path.exists() else [call]
        if missing and scheduler:
            held.enter_context(cluster(scheduler))
        values = joblib.Parallel()(joblib.delayed(_alone)(c.function, c.args, c.kwargs) for c in missing)
        for call, value in zip(missing, values, strict=True):
            with replacing(call.path) as partial:
                partial.write_bytes(cloudpickle.dumps(value))


@contextmanager
def cluster(scheduler: str) -> Iterator[None]:
    """Send joblib's work to the Dask cluster at this address, for a while."""
    try:
        from distributed import Client

        client = Client(scheduler, timeout=10)
    except ImportError:
        raise InputError('A `scheduler` needs Dask: install taxilib with pip install ".[dask]".') from None
    except (OSError, ValueError) as error:
        raise InputError(f"`scheduler`: no Dask scheduler answers at {scheduler} ({error}).") from None
    with client, joblib.parallel_config(backend="dask", n_jobs=-1):
        try:
            joblib.effective_n_jobs(-1)  # waits a little for a first worker
        except TimeoutError:
            raise InputError(
                f"`scheduler`: {scheduler} has no workers. Start some with: dask worker."
            ) from None
        yield


def results(calls: list[Call], scheduler: str | None = None) -> list[Any]:
    """Return each call's result, computing those not yet stored: here, or on a Dask `scheduler`."""
    if scheduler:
        _compute(calls, False, scheduler)
    # First pass over what another chapter is computing now, so that the two share the work; then wait.
    for wait in (False, True):
        for call in calls:
            _compute([call], wait)
    return [pickle.loads(call.path.read_bytes()) for call in calls]
