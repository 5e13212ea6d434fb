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
    # bypassed  it stopped a start, and the probe forked that process instead
    Fate = Literal["uncaught", "thread", "dropped", "test", "stored", "ignored", "raised", "bypassed"]
    TestOutcome = Literal["pass", "fail", "skipped", "unfinished", "not-run"]
    # `machinery` is the standard library, and the packages that are copies of multiprocessing.
    Origin = Literal["own", "dependency", "machinery"]
    Purpose = Literal["process", "pool", "executor", "manager", "fork"]  # the last: a direct os.fork()
    # When a process looked at its state: for a start, for a task, after either, or after an exception.
    Moment = Literal["start", "task", "after", "failure"]
    StateKind = Literal[
        "variable",
        "primitive",
        "generator",
        "setting",
        "environment",
        "descriptor",
        "attribute",
        "identity",
    ]
    ShareKind = Literal["socket", "offset", "buffer", "generator", "thread", "lock", "native-threads"]
    # The one thing that a run changes. probe/policy/controls.py describes each.
    Control = Literal["survey", "unobserved", "reset", "detached", "traced"]
    SandboxLevel = Literal["overlay", "fence", "guard", "container", "none"]
    # What a sandbox has the witness or the probe see to. With `lookups` the probe names the hosts that cannot be
    # found. With `copy` it takes imports from the copy of the folder, and names what that lacks. With `ports` it
    # lets a server have the port that it had in the last run.
    Duty = Literal["writes", "network", "signals", "lookups", "copy", "ports"]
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
    cell: "Optional[int]" = None  # of a notebook, counting those of code from 1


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
    test_method: "Optional[str]" = None  # the method of a TestCase that brings it along
    captures: "Sequence[str]" = ()  # what a closure holds that cannot cross either, each with its type


class Thread(Record):
    is_main: bool
    frames: "Sequence[Place]"  # outermost first


class Part(Record):
    """A variable, or an attribute or item inside it."""

    label: str  # what follows the variable's name, such as `.limits['size']`
    within: "Optional[str]"  # the label of the part that holds it
    text: str
    shape: "Optional[str]" = None  # its type, if its own parts are listed too
    identity: str = ""  # compared like the text, but not shown
    needs: "Sequence[str]" = ()  # the names that code must mention to read it
    has_default: bool = False  # of an attribute: the class gives a value where the object has none


class Variable(Record):
    name: str
    kind: "StateKind"
    parts: "Sequence[Part]"
    home: "Optional[Place]" = None  # the module that holds it
    read_at: "Optional[Place]" = None
    setters: "Sequence[str]" = ()  # the functions that would set it
    known_as: "Optional[str]" = None  # the program's own name for a descriptor
    object_id: int = 0  # of a value that can change, which several names may lead to
    is_immutable: bool = False  # calling its methods does not set it
    is_handed_over: bool = False  # the hand-off holds its value, and has code that assigns to it


# Events: from the probe to the supervisor, which passes most of them on


class Event(Record):
    pid: int = 0
    time: float = 0.0


class Hello(Event):
    """The probe has loaded into a new interpreter."""

    python: str
    encoding: str  # of its standard output


class Relaunched(Event):
    """Its parent knows this process by the id of a launcher, such as a Windows venv's python.exe."""

    launcher: int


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
    has_initializer: bool = False


class Running(Event):
    """A child has been rebuilt, and is about to run its target."""


class GotTask(Event):
    """A pool's worker has read its first task."""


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


class TestsLeftOut(Event):
    """So many tests were collected, in a run that was to run none."""

    count: int


class UsedDefault(Event):
    """The default start method was looked up, and no pin had replaced it."""


class TasksLeft(Event):
    """A Pool was ended while it still waited for a task."""


class ValueUnread(Event):
    """A task's result or a message held something that could not be written down whole."""


class AskedForMethod(Event):
    """The program called get_start_method()."""

    place: "Place"
    test: "Optional[str]" = None
    is_in_a_snippet: bool = False  # a Python that was started with -c


class Reached(Event):
    """A Process, Pool, executor or Manager was made by this line of own code, or below it."""

    place: "Place"


class WaitRanOut(Event):
    call: str
    seconds: float
    place: "Optional[Place]"
    test: "Optional[str]"


class WaitSucceeded(Event):
    """At a line where one had run out before, as in a loop that polls."""

    place: "Place"


class ActedAtImport(Event):
    """While a fresh child imported the main module, own code changed a file."""

    action: "Literal['truncated', 'opened for writing', 'removed', 'renamed']"
    path: str
    place: "Place"


class MadeSemaphore(Event):
    """While a fresh child imported the main module, this line made a lock or a queue of multiprocessing's."""

    place: "Place"


class Differed(Event):
    """A fresh child, `pid`, had another value than its parent. The supervisor makes it from two looks."""

    name: str
    variable: str
    kind: "StateKind"
    parent_value: str
    child_value: str
    test: "Optional[str]"
    in_own_code: bool  # the variable is a global of own code
    read_at: "Optional[Place]" = None  # None if no code that the child can reach reads it
    on_failing_path: bool = False
    rewritten: bool = False  # the child changed it afterwards
    set_at: "Optional[Place]" = None
    set_later: bool = False  # by a line that importing does not run in the child
    has_run: bool = False  # that line is known to have run, and not only to be in the source
    object_id: int = 0  # of the variable's value in the parent
    raises_if_read: bool = False  # an attribute that the child lacks, and its class too


class HoldsTheTime(Event):
    """A fresh child reads an own global that has the run's time of day in it, to the second."""

    variable: str


class Shared(Event):
    """A process used something that a fork had shared, copied or cut off."""

    kind: "ShareKind"
    name: str
    identity: str  # the same in every process that has it
    detail: str
    place: "Optional[Place]"
    test: "Optional[str]"
    made_at: "Optional[Place]" = None
    file_name: str = ""
    in_child: bool = True
    seen_in_use: bool = True  # otherwise the child's code can only reach it
    owner: str = ""  # the type of what `name` holds, if that is a dependency's


class WasReset(Event):
    """The Reset control, told to put everything back, did so with this variable, and the child's code mentions it."""

    variable: str


class WasDetached(Event):
    """The Detached control closed this descriptor in a child, or opened it anew."""

    subject: str
    name: str  # the variable that holds it, or else what it is
    description: str
    is_a_file: bool


class Crashed(Event):
    """Where a process was when a signal such as SIGSEGV ended it."""

    frames: "Sequence[Place]"


class Refused(Event):
    """The sandbox kept a process from something.

    `cache` is a write to one, `lookup` a question to a name server, and `read` is of a file that a copy lacks.
    """

    kind: "Literal['write', 'cache', 'read', 'network', 'lookup', 'signal']"
    target: str
    test: "Optional[str]" = None  # the probe knows it
    ancestors: "Sequence[int]" = ()  # and the supervisor knows these
    is_withdrawn: bool = False  # the program's own server has come up at this address after all


# Events for the supervisor alone


class WatchEvent(Event):
    pass


class Looked(WatchEvent):
    """The state that a hand-off's code can reach, in the parent or in the fresh child."""

    moment: "Moment"
    parent: "Optional[int]"  # None in the parent
    process: "Optional[str]"  # which of the parent's processes it is for
    variables: "Optional[Sequence[Variable]]"  # None if there was no time to look
    names: "Sequence[str]"  # every name and short string that the code mentions
    stack: "Sequence[Place]"  # the frames of own code
    test: "Optional[str]"


class OwnModules(WatchEvent):
    files: "Dict[str, str]"  # by module name


class TestsCollected(WatchEvent):
    tests: "Sequence[str]"


class TestStarted(WatchEvent):
    test: str


class TestEnded(WatchEvent):
    test: str
    outcome: "TestOutcome"
    is_reached: bool
    handed_on: str = ""


class RunnerExiting(WatchEvent):
    """The main thread of a process that ran tests has ended."""


class Launched(WatchEvent):
    """A subprocess that may be a Python."""

    command: str


class StacksSent(WatchEvent):
    threads: "Sequence[Thread]"


class MadeFolder(WatchEvent):
    """multiprocessing's temporary folder, which a process that is killed leaves behind."""

    path: str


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
    test: "Optional[str]" = None


# From the host to the supervisor


class Wine(Record):
    program: str
    python: str
    prefix: str  # each run gets a new one that is made from it


class Opening(Record):
    """The host's first line."""

    # The strongest level that is wanted. `held` means that this supervisor is inside a sandbox already.
    sandbox: "Literal['overlay', 'fence', 'guard', 'container', 'none', 'held']"
    wine: "Optional[Wine]" = None  # the runs are made by a supervisor under Wine, inside this one's sandbox


class ProbeSettings(Record):
    method: str
    override_pins: bool = False
    own_packages: "Sequence[str]" = ()  # top-level names that are own code even where they are installed
    delays: "Sequence[float]" = ()  # how long children wait before they run, in turn
    delayed_children: int = 0  # how many of each parent's children do
    delay_before_first: float = 0.0
    runs_every_test: bool = False  # even if the test runner is told to stop at a failure
    skips_repeats: bool = False  # of one failed hand-off, in a group of tests
    control: "Optional[Control]" = None
    subjects: "Sequence[str]" = ()  # what the control is to change
    expression: str = ""  # the user's -k
    tests: "Sequence[str]" = ()  # and their --test


class Selection(Record):
    kind: "Literal['only', 'without', 'none']"
    tests: "Sequence[str]"


class EnclosedFile(Record):
    name: str
    data: str  # its bytes, as Latin-1
    executable: bool = False


class Request(Record):
    command: "Sequence[str]"
    probe: "Optional[ProbeSettings]"  # None for a tool of spawnlab's, which is only held and has no effects
    timeout: "Optional[float]"
    root: str  # the folder to run in, as it is; or with `files`, where those come from
    files: "Optional[Sequence[Sequence[str]]]" = None  # of a new folder: each one's name there, and in `root`
    enclosed: "Sequence[EnclosedFile]" = ()  # further files, or other contents
    has_neighbours: bool = False  # the new folder stands beside `root`, where the sandbox can do that
    variables: "Sequence[Sequence[str]]" = ()  # names, and values in which RUN_FOLDER may stand
    network: bool = False
    writable: "Sequence[str]" = ()  # real paths
    python: "Optional[str]" = None  # a virtual environment's interpreter
    packages: "Optional[str]" = None  # a folder of them, to put on the path
    command_as_given: bool = False  # a leading `python` does not mean the environment's
    keep_journal: bool = False
    patience: "Optional[float]" = None  # how long a run may stand still after a failure
    stdin: "Optional[str]" = None  # a folder with INPUT, which grows until INPUT_ENDED or INPUT_CUT is there
    selection: "Optional[Selection]" = None
    test_timeout: "Optional[float]" = None
    reports_progress: bool = False
    is_brief: bool = False  # it is watched for a hang from its start, and more often


class Deadline(Record):
    """For the run that is under way, in place of its request's timeout."""

    seconds: float


# From the supervisor to the host


class Greeting(Record):
    os: str
    python: str
    executable: str
    machine: str
    wine: bool
    glibc: "Optional[str]"
    sandbox: "SandboxLevel"
    why_no_stronger: "Optional[str]"


class TestRecord(Record):
    id: str
    outcome: "TestOutcome"
    # It started a process of any kind, used multiprocessing, shares a fixture that did, or ran beside a child.
    is_reached: bool
    processes: int
    seconds: float
    pid: "Optional[int]" = None  # where and when it last began
    began: float = 0.0
    handed_on: str = (
        ""  # a digest of the own globals that its children's code can reach, as the parent had them
    )


class Testimony(Record):
    """What the probes of one run have recorded."""

    events: "Sequence[Event]"
    starts: "Dict[str, int]"  # by method; also those whose events were too many to keep
    alive: "Sequence[int]"
    tests: "Sequence[TestRecord]" = ()
    unobserved: "Sequence[str]" = ()  # the commands of Pythons that had no probe


class Effect(Record):
    """What a run did in one respect, as lines of text."""

    name: "Literal['stdout', 'stderr', 'tasks', 'messages', 'files']"
    digest: str
    unordered_digest: str  # the same for any order of the lines
    text: "Optional[str]"  # None if it was sent ahead, in pieces


class Piece(Record):
    effect: str
    text: str


class Answer(Record):
    testimony: "Testimony"
    exit_code: "Optional[int]"
    duration: float
    hang: "Optional[Literal['proved', 'timeout']]"
    proof: "Optional[str]"
    stdout: str
    stderr: str
    work: str
    temporary: str
    began: float
    utc_offset: int
    effects: "Sequence[Effect]" = ()  # none after a hang
    journal: "Optional[str]" = None


class Progress(Record):
    """How a run stands that is still going on."""

    seconds: float
    test: "Optional[str]"
    tests_ended: int
    tests_known: int
    output: str  # its latest line
    silent_for: "Optional[float]"  # if it has waited for so long that `so_far` has each process's stack
    so_far: "Optional[Answer]"  # also after a new failure
    ports: "Sequence[int]" = ()  # that it listens on, once it has run for long
    memory: int = 0  # bytes
    busy_cores: float = 0.0
    is_a_script: bool = False  # it has started a process by the default method, and no test
    tests_with_processes: int = 0  # of those that have ended, once the default method has been used


class Refusal(Record):
    """The run could not be set up."""

    reason: str


# The probe's settings reach every process through these variables.
JOURNAL = "SPAWNLAB_JOURNAL"
METHOD = "SPAWNLAB_METHOD"
OVERRIDE_PINS = "SPAWNLAB_OVERRIDE_PINS"
OWN_PACKAGES = "SPAWNLAB_OWN_PACKAGES"
DELAYS = "SPAWNLAB_DELAYS"
GUARD = "SPAWNLAB_GUARD"  # its duties
RUNS_EVERY_TEST = "SPAWNLAB_RUNS_EVERY_TEST"
SKIPS_REPEATS = "SPAWNLAB_SKIPS_REPEATS"
NARROWING = "SPAWNLAB_NARROWING"  # the expression, then a test on each line
CONTROL = "SPAWNLAB_CONTROL"  # its name, then a subject on each line
PROBE_VARIABLES = (
    JOURNAL,
    METHOD,
    OVERRIDE_PINS,
    OWN_PACKAGES,
    DELAYS,
    GUARD,
    RUNS_EVERY_TEST,
    SKIPS_REPEATS,
    CONTROL,
    NARROWING,
)
TEST = "SPAWNLAB_TEST"

RUN_FOLDER = "<the run's folder>"  # stands for it in a request's variables

# Files beside the journal
SELECTION = "selection"  # its kind, then a test on each line
WALLS = "walls"  # the attributes of walls.Walls, marshalled
LINES_RUN = "lines-run"  # of own code, each as LINE:FILE
NOT_TRACED = "0:"  # among those lines, where another tracer has taken over
NOTEBOOK_CELL = "notebook-cell-"
STACKS_WANTED = "send-stacks-%d"

INPUT, INPUT_ENDED, INPUT_CUT = "input", "ended", "cut"
MISSING = "not set"  # the text of a value that is not there
HASH_SEED, IDENTITY_OF = "the hash seed", "the identity of "  # names of what a child can lack

# A control's subjects, besides the names of variables
EVERYTHING = "*"
DESCRIPTOR = "descriptor %d"
HAND_OFF = "the hand-off"  # is pickled and rebuilt
MAIN_MODULE = "the main module"  # is run again
RESOURCE_TRACKER, FORK_SERVER = "the resource tracker", "the fork server"  # are started


def probe_variables(settings: ProbeSettings, journal: str) -> "Dict[str, str]":
    return {
        JOURNAL: journal,
        METHOD: settings.method,
        OVERRIDE_PINS: "1" if settings.override_pins else "",
        OWN_PACKAGES: ",".join(settings.own_packages),
        DELAYS: " ".join(
            map(str, [settings.delay_before_first, settings.delayed_children, *settings.delays])
        ),
        GUARD: "",
        RUNS_EVERY_TEST: "1" if settings.runs_every_test else "",
        SKIPS_REPEATS: "1" if settings.skips_repeats else "",
        CONTROL: "\n".join([settings.control or "", *settings.subjects]),
        NARROWING: "\n".join([settings.expression.replace("\n", " "), *settings.tests]),
        TEST: "",
    }
