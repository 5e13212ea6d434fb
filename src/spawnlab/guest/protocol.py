"""Everything that the host, the supervisor and the probe say to each other.

A record is one JSON object, with its class's name under `$`. On the host the records are dataclasses, which it
decodes strictly. In the guest they are plain objects, since importing dataclasses would slow every process.
"""

TYPE_CHECKING = False
ON_HOST = __name__.startswith("spawnlab.")
if TYPE_CHECKING or ON_HOST:
    from dataclasses import dataclass
    from typing import Any, Dict, Literal, Optional, Sequence, Type, dataclass_transform

    # What became of an exception:
    # uncaught  it ended a process
    # thread    it ended a thread
    # dropped   a queue's feeder printed it and lost the item
    # test      a test runner reported it as a failure
    # stored    it waits in an AsyncResult or a Future
    # ignored   it was raised where nothing can catch it, as in __del__
    # raised    it was seen in passing, and the program may have handled it
    Fate = Literal["uncaught", "thread", "dropped", "test", "stored", "ignored", "raised"]
    # `machinery` is the standard library, and the packages that are copies of multiprocessing.
    Origin = Literal["own", "dependency", "machinery"]
    Purpose = Literal["process", "pool", "executor", "manager"]
else:

    def dataclass_transform(**_):
        return lambda cls: cls


TAG = "$"
RECORDS: "Dict[str, Type[Record]]" = {}


@dataclass_transform(kw_only_default=True)
class Record:
    if not TYPE_CHECKING:

        def __init__(self, **fields):
            self.__dict__.update(fields)

    def __init_subclass__(cls) -> None:
        RECORDS[cls.__name__] = dataclass(kw_only=True)(cls) if ON_HOST else cls


def to_json(record: Record) -> "Dict[str, Any]":
    """For the `default` of json.dumps."""
    return {TAG: type(record).__name__, **vars(record)}


def from_json(fields: "Dict[str, Any]") -> "Any":
    """For the `object_hook` of json.loads. Raises KeyError for a record that does not exist."""
    return RECORDS[fields.pop(TAG)](**fields) if TAG in fields else fields


# Parts of events


class Place(Record):
    """The probe gives the first four. The supervisor shortens `file` and adds the rest."""

    file: str
    line: "Optional[int]"
    function: "Optional[str]"
    origin: "Origin"
    package: "Optional[str]" = None
    version: "Optional[str]" = None
    source: str = ""


class Raised(Record):
    type: str
    message: str
    frames: "Sequence[Place]"


class Culprit(Record):
    path: str
    type: str
    defined_at: "Optional[Place]"
    # The outermost object of a dependency on the way to it.
    holder_path: "Optional[str]"
    holder_type: "Optional[str]"
    in_exception: bool


class Thread(Record):
    is_main: bool
    frames: "Sequence[Place]"  # outermost first


# Events: from the probe to the supervisor, which passes most of them on


class Event(Record):
    pid: int = 0
    time: float = 0.0


class Hello(Event):
    """The probe has loaded into a new interpreter."""

    python: str
    encoding: str  # of its standard output


class Fault(Event):
    """The probe or the supervisor failed, so the evidence has a gap."""

    doing: str
    error: str


class Pinned(Event):
    """The program asked for a start method by name."""

    method: str
    place: "Place"


class Started(Event):
    child: int
    name: str
    method: str
    purpose: "Purpose"
    place: "Optional[Place]"  # the innermost frame outside the machinery
    site: "Optional[Place]"  # the innermost frame of own code
    test: "Optional[str]"
    globals: "Dict[str, str]"


class Running(Event):
    """A child has been rebuilt, and is about to run its target."""

    globals: "Dict[str, str]"


class Finished(Event):
    returned: bool  # from its target, as opposed to raising or calling sys.exit


class Exited(Event):
    child: int
    code: int


class Signalled(Event):
    """This process sent `child` a signal that ends it."""

    child: int


class StatusRead(Event):
    """The program looked at a child's exit code, which was not zero."""

    child: int


class Error(Event):
    number: int  # among this process's errors
    fate: "Fate"
    chain: "Sequence[Raised]"  # the exception, then those it was raised from
    marks: "Sequence[str]"
    test: "Optional[str]"
    sent_from: "Optional[Place]"  # the line that handed over the task or the item, in another thread
    globals: "Dict[str, str]"


class CulpritsFound(Event):
    error: int  # its number
    culprits: "Sequence[Culprit]"


class ErrorRepeated(Event):
    """The supervisor's shorthand for an Error that is just like an earlier one."""

    first_pid: int
    first_number: int


class FailureFetched(Event):
    """The program asked for the result of a task that had failed this way."""

    type: str
    message: str


class TestsBegan(Event):
    pass


# Events that serve only to prove a hang


class WatchEvent(Event):
    pass


class Housekeeper(WatchEvent):
    """This thread wakes by the clock, but only to look whether another thread has done something."""

    thread: int


class Alarm(WatchEvent):
    pending: bool


class OpenedByAddress(WatchEvent):
    """A connection that may lead outside the cell."""


class ResultThreadDied(WatchEvent):
    pass


class Waiting(WatchEvent):
    idle: bool  # every thread waits with no timeout
    on_pool: bool  # the main thread waits for a Pool with no timeout
    certain: bool  # and none of them on something that native code could release


class Stacks(Event):
    threads: "Sequence[Thread]"


# From the host to the supervisor


class ProbeSettings(Record):
    method: str
    override_pins: bool = False
    own_packages: "Sequence[str]" = ()  # top-level names that are own code even where they are installed


class EnclosedFile(Record):
    name: str
    data: str  # its bytes, as Latin-1
    executable: bool = False


class Request(Record):
    command: "Sequence[str]"
    probe: "ProbeSettings"
    timeout: "Optional[float]"
    in_place: "Optional[str]" = None  # the folder to run in; without it, a new one with these files:
    root: "Optional[str]" = None
    files: "Sequence[str]" = ()
    enclosed: "Sequence[EnclosedFile]" = ()
    python: "Optional[str]" = None  # a virtual environment's interpreter
    overlay: "Optional[str]" = None  # a folder of packages to put on the path
    command_as_given: bool = False  # a leading `python` does not mean the environment's
    keep_journal: bool = False


# From the supervisor to the host


class Greeting(Record):
    os: str
    python: str
    executable: str
    machine: str
    wine: bool
    glibc: "Optional[str]"


class Testimony(Record):
    """What the probes of one run have recorded."""

    events: "Sequence[Event]"
    starts: "Dict[str, int]"  # by method; also those whose events were too many to keep
    alive: "Sequence[int]"


class Answer(Record):
    testimony: "Testimony"
    exit_code: "Optional[int]"
    duration: float
    hang: "Optional[Literal['proved', 'timeout']]"
    proof: "Optional[str]"
    stdout: str
    stderr: str
    folder: str  # holds the run's working and temporary folders
    journal: "Optional[str]" = None


class Refusal(Record):
    """The run could not be set up."""

    reason: str


# The probe's settings reach every process through these variables.
JOURNAL = "SPAWNLAB_JOURNAL"
METHOD = "SPAWNLAB_METHOD"
OVERRIDE_PINS = "SPAWNLAB_OVERRIDE_PINS"
OWN_PACKAGES = "SPAWNLAB_OWN_PACKAGES"


def probe_variables(settings: ProbeSettings, journal: str) -> "Dict[str, str]":
    return {
        JOURNAL: journal,
        METHOD: settings.method,
        OVERRIDE_PINS: "1" if settings.override_pins else "",
        OWN_PACKAGES: ",".join(settings.own_packages),
    }
