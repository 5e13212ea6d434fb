"""Programs, and the right verdict for each under fork and under spawn. `nox -s record` runs them again.

A verdict is the outcome, then the signature of each finding. A symptom's is in brackets.
"""

from pathlib import Path

CATALOGUE = Path(__file__).parent.parent.parent / "scenarios"

SCENARIOS = {
    "asks-for-fork": ("pass", "untested"),
    "lock-from-other-context": ("fail context-mismatch", "pass"),
    "pool-inside-pool": ("fail daemon-children", "fail daemon-children"),
    "client-in-initargs": ("pass", "fail lock"),
    "ctypes-pointer": ("pass", "fail ctypes-pointer (cleanup-after-failed-start)"),
    "decorated-target": ("pass", "fail pickle-identity"),
    "exception-holds-lock": ("fail exception-not-picklable", "fail exception-not-picklable"),
    "exception-init-args": ("hang exception-not-picklable", "hang exception-not-picklable"),
    "generator-arg": ("pass", "fail generator"),
    "getattr-recursion": ("pass", "fail unpickle-failed"),
    "lambda-in-pool-map": ("fail lambda", "fail lambda"),
    "local-closure-target": ("pass", "fail local-object"),
    "lock-as-task-argument": ("fail inheritance-only", "fail inheritance-only"),
    "queue-drops-item": ("fail generator", "fail generator"),
    "unfetched-task": ("fail local-object", "fail local-object"),
    "missing-main-guard": ("pass", "fail missing-main-guard"),
    "module-loaded-by-path": ("pass", "fail child-import-error"),
    "output-at-import": ("pass", "diverged import-side-effect"),
    "target-under-guard": ("pass", "fail main-not-importable (worker-died)"),
    "global-set-under-guard": ("pass", "fail state-not-inherited"),
    "setting-silently-ignored": ("pass", "diverged state-not-inherited"),
    "module-level-queue": ("pass", "hang state-not-inherited"),
    "descriptor-as-argument": ("pass", "fail descriptor-not-inherited"),
    "queue-subclass-attribute": ("pass", "fail attribute-lost-in-pickle"),
    "wait-shorter-than-start": ("pass", "fail slow-start (ordinary-error)"),
    "file-offset-shared": ("diverged shared-after-fork", "pass"),
    "random-generator-copied": ("diverged duplicated-random-state", "pass"),
    "background-thread-lost": ("fail thread-lost-in-fork", "pass"),
    "child-raises": ("fail ordinary-error", "fail ordinary-error"),
    "join-before-drain": ("hang deadlock", "hang deadlock"),
    "lock-held-during-fork": ("hang deadlock", "pass"),
    "task-not-importable": ("pass", "hang main-not-importable"),
    "worker-killed": ("hang worker-died", "hang worker-died"),
    "write-after-close": ("fail broken-pipe", "fail broken-pipe"),
}

PRELUDE = """\
import concurrent.futures as cf, multiprocessing as mp, os, random, subprocess, sys, threading, time
LIMIT = 9
def run(target, *args):
    child = mp.Process(target=target, args=args)
    child.start()
    child.join()
    return child
def fail(*_):
    raise KeyError("own")
def fail_in_thread():
    threading.Thread(target=fail).start()
def pickle_a_lock(_):
    import pickle
    pickle.dumps(threading.Lock())
def return_a_generator():
    return (n for n in [1])
def sleep(ready):
    ready.set()
    time.sleep(60)
def show(expression, began=0):
    print(eval(expression, globals(), dict(locals(), limit=LIMIT)))
def send_lock(queue):
    queue.put(threading.Lock())
def send_another_lock(queue):
    queue.put(threading.Lock())
class _CallItem:
    def __init__(self):
        self.guard = threading.Lock()
if __name__ == "__main__":
"""
# The body of the main guard, and the verdicts. One verdict stands for both methods.
SNIPPETS = {
    "prints a traceback": (
        "run(print, 'Traceback (most recent call last):\\nEOFError: Ran out of input')",
        "pass",
    ),
    "recovers": ("try: run(lambda: 0)\nexcept Exception: run(abs, 1)", "pass"),
    "reads a chosen exit code": ("print(run(sys.exit, 3).exitcode)", "pass"),
    "ends its child": (
        "e = mp.Event(); p = mp.Process(target=sleep, args=(e,)); p.start(); e.wait(); p.kill(); p.join()",
        "pass",
    ),
    "expects a subprocess to fail": ("run(abs, 1); subprocess.run([sys.executable, '-c', '1/0'])", "pass"),
    "handles a task's error": (
        "cf.ProcessPoolExecutor(1).submit(lambda: 0).exception(); run(abs, 1)",
        "pass",
    ),
    "gives a pool no task": ("mp.Pool(1).close()", "untested"),
    "answers with its status": ("run(abs, 1); sys.exit(1)", "pass"),
    "reads the status of a child that raised": ("print(run(fail).exitcode)", "pass"),
    "starts nothing": ("print(1)", "untested"),
    "ignores an exit code": ("run(sys.exit, 3)", "fail worker-died"),
    "fails in a child's thread": ("run(fail_in_thread)", "fail ordinary-error"),
    "replaces excepthook": ("sys.excepthook = print; run(lambda: 0)", "pass", "fail lambda"),
    "wraps the error": ("try: run(lambda: 0)\nexcept Exception: sys.exit('no start')", "pass", "fail lambda"),
    "never fetches a future": (
        "run(abs, 1); cf.wait([cf.ProcessPoolExecutor(1).submit(lambda: 0)])",
        "fail lambda",
    ),
    "pickles for itself in a worker": ("mp.Pool(1).map(pickle_a_lock, [1])", "fail ordinary-error"),
    "deep-copies a lock": (
        "run(abs, 1); import copy; copy.deepcopy(threading.Lock())",
        "fail ordinary-error",
    ),
    "returns a generator": ("mp.Pool(1).apply(return_a_generator)", "fail generator"),
    "fails in an initializer": (
        "cf.ProcessPoolExecutor(1, initializer=fail).submit(abs, 1).result()",
        "fail ordinary-error (worker-died)",
    ),
    "fails after recovering": ("try: run(lambda: 0)\nexcept Exception: pass\nfail()", "fail ordinary-error"),
    "prints noise": ("run(show, 'os.getpid(), random.random(), object(), time.ctime(), __name__')", "pass"),
    "prints a timing": (
        "run(show, '\\'finished after\\', round(time.time() - began, 1)', time.time())",
        "pass",
    ),
    "prints a setting": (
        "LIMIT = 30; run(show, '\\'retry in %d s\\' % limit')",
        "pass",
        "diverged state-not-inherited",
    ),
    "prints in another order": (
        "LIMIT = 30; run(show, 'sorted([2, 1, 3], reverse=limit > 10)')",
        "pass",
        "diverged state-not-inherited",
    ),
    "prints a small number": (
        "LIMIT = 30; run(show, 'limit / 1000')",
        "pass",
        "diverged state-not-inherited",
    ),
    "sends a lock from two functions": (
        "q = mp.Queue(); run(abs, 1); send_lock(q); send_another_lock(q); q.close(); q.join_thread()",
        "fail lock lock",
    ),
    "sends an object named like an envelope": (
        "q = mp.Queue(); run(abs, 1); q.put(_CallItem()); q.close(); q.join_thread()",
        "fail lock",
    ),
    "fetches one failure and not another": (
        "p = mp.Pool(1); r = p.apply_async(fail); r.wait(); r.successful(); p.apply_async(lambda: 0).wait()",
        "fail lambda",
    ),
}


def _snippet(body, *verdicts):
    return PRELUDE + "".join(f"    {line}\n" for line in body.split("\n")), (verdicts[0], verdicts[-1])


CASES = {
    **{
        name: (next(CATALOGUE.glob(f"*/{name}/broken.py")).read_text(), one)
        for name, one in SCENARIOS.items()
    },
    **{name: _snippet(*case) for name, case in SNIPPETS.items()},
}
