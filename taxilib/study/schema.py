"""What a `study.yml` may hold."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from taxilib.errors import InputError

FORMAT = 1


def as_list(value: Any) -> list[Any]:
    """Return a YAML value that may be missing, single or a list, as a list."""
    return [] if value is None else value if isinstance(value, list) else [value]


Names = Annotated[list[str], BeforeValidator(as_list)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class Files(_Section):
    """The keys that name files."""

    flights: Names = []
    weather: Names | dict[str, Names] = []
    table: Names = []
    aircraft: str | None = None
    layout: str | None = None
    tracks: str | None = None
    track_layout: str | None = None
    awkward_tracks: str | None = None
    awkward_layout: str | None = None


class FlightOptions(_Section):
    """The keywords of `read_flights`."""

    timezone: str | None = None
    columns: dict[str, Any] | None = None
    extra: Names = []
    utc: bool | None = None
    dates: str | None = None
    phase: str | None = None
    encoding: str | None = None
    leave_out: Names = []
    phase_values: dict[str, str] | None = None
    aliases: Names = []


class _WeatherOptions(_Section):
    timezone: str | None = None
    columns: dict[str, str] | None = None
    running_totals: Names = []


class _Source(Files, FlightOptions):
    weather_options: _WeatherOptions | None = None
    unit: str | None = None
    note: str | None = None
    target: str | None = None


class _Data(_Source):
    simulate: dict[str, Any] | None = None
    public: bool = False
    airports: dict[str, _Source] = {}


class _Chapter(_Section):
    model_config = ConfigDict(extra="allow")  # the chapter's own parameters

    notebook: str
    airports: Names = Field(min_length=1)
    part: str | None = None
    title: str | None = None


class _Study(_Section):
    format: int = FORMAT
    title: str | None = None
    note: str | None = None
    data: _Data
    parameters: dict[str, Any] | None = None
    chapters: Annotated[list[_Chapter], BeforeValidator(as_list)] = Field(min_length=1)


def check(content: Any, name: str) -> None:
    """Refuse a study's definition that is malformed or of a later format, saying where."""
    if isinstance(content, dict) and content.get("format", FORMAT) != FORMAT:
        raise InputError(f"{name} has format {content['format']}; upgrade taxilib to read it.")
    try:
        _Study.model_validate(content)
    except ValidationError as error:
        fault = error.errors()[0]
        where = ": ".join(
            [name, *(f"entry {at + 1}" if isinstance(at, int) else at for at in fault["loc"][:4])]
        )
        cause = {"extra_forbidden": "Unknown name", "model_type": "Write it as `name: value` pairs"}
        raise InputError(
            f"{where}. {cause.get(fault['type'], fault['msg'])}. The guide lists the keys."
        ) from None
