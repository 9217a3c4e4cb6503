"""A fitted forecaster as one file: a zip of JSON, arrays, tables and trees, from which no code is run."""

import io
import json
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xgboost as xgb

from taxilib.errors import InputError
from taxilib.forecast.head import Head
from taxilib.forecast.median import Line, Median
from taxilib.forecast.model import Model
from taxilib.forecast.past import Past

# Any change to the state's inputs or their order makes a new format, as the sums carried depend on both.
FORMAT = 1
MANIFEST = "forecaster.json"
_CLASSES: dict[str, Any] = {kind.__name__: kind for kind in (Head, Line, Median, Model, Past)}


def write(attributes: dict[str, Any], path: Path) -> None:
    """Write a forecaster's attributes; the file at `path` is replaced only once the new one is whole."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:

        def add(name: str, data: bytes | str) -> None:
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)

        def encode(value: Any) -> Any:
            if isinstance(value, np.generic):
                return value.item()
            if type(value).__name__ in _CLASSES:
                return {"$class": type(value).__name__, "attributes": vars(value)}
            if isinstance(value, xgb.Booster):
                kind, data = "ubj", bytes(value.save_raw("ubj"))
            elif isinstance(value, pd.DataFrame):
                kind, data = "parquet", value.to_parquet(index=False)
            else:
                np.save(array := io.BytesIO(), value, allow_pickle=False)
                kind, data = "npy", array.getvalue()
            add(name := f"{len(archive.namelist())}.{kind}", data)
            return {"$file": name}

        add(MANIFEST, json.dumps({"format": FORMAT, "forecaster": attributes}, default=encode))
    draft = path.with_name(f".{path.name}.part")
    try:
        draft.write_bytes(content.getvalue())
        draft.replace(path)
    except OSError as error:
        draft.unlink(missing_ok=True)
        raise InputError(f"{path} cannot be written: {error.strerror}.") from None


def read(path: Path) -> dict[str, Any]:
    """Return the attributes that `write` stored.

    Raises:
        InputError: The file is missing, damaged, no forecaster, or in another format.
    """

    def decode(value: dict[str, Any]) -> Any:
        if "$class" in value:
            vars(made := object.__new__(_CLASSES[value["$class"]])).update(value["attributes"])
            return made
        if "$file" not in value:
            return value
        data, kind = archive.read(value["$file"]), Path(value["$file"]).suffix
        if kind == ".ubj":
            return xgb.Booster({"nthread": 1}, model_file=bytearray(data))
        return pd.read_parquet(io.BytesIO(data)) if kind == ".parquet" else np.load(io.BytesIO(data))

    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            manifest = archive.read(MANIFEST)
            if (found := json.loads(manifest)["format"]) == FORMAT:
                return dict(json.loads(manifest, object_hook=decode)["forecaster"])
            way = "a newer taxilib. Upgrade" if found > FORMAT else "an older taxilib. Train it again"
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError, RuntimeError, OSError):
        raise InputError(
            f"{path} is damaged, or is not a saved forecaster. Train and save it again."
        ) from None
    raise InputError(f"{path} has format {found} and this version reads {FORMAT}: it was saved by {way}.")
