missing-main-guard:
  title: A child ran the main module again and started processes itself
  stage: start-up
  scenario: missing-main-guard
  needs_fresh_child: true
  why: >-
    A fresh child imports the main module to find what it needs. Without a guard, that import runs the whole
    script again, up to the line that starts processes.
  hidden: A forked child carries on from where its parent is, and imports nothing.
  fix: >-
    Put the code that starts processes under `if __name__ == "__main__":`. In a frozen program, call
    multiprocessing.freeze_support() first there.
  match:
    - message: &unguarded >-
        attempt has been made to start a new process|finished its bootstrapp?ing phase|forgotten to use the proper idiom
        |Attempt to start a new process before the current|freeze_support\(\) line can be omitted
        |without protecting your import|Attempting to do parallel computing without protecting
        |is not going to be frozen to produce|not using fork to start your child processes|Safe importing of main module
      priority: 8
    # The line is in a module that the main one imports, or that the hand-off needs.
    - message: *unguarded
      seen: {frames: '(:<module>:(import|from.{1,200}import)|load\(from_parent).*\n(.*\n){0,40}.*:<module>:'}
      priority: 9
      fix: >-
        An imported module starts a process as it loads, so a guard in the main module is no help. Make the
        Manager, Pool or Process in a function, call that from the main program, and pass the children what they need.
    # The message is cut or missing. The second frame is Python 2's.
    - seen: {innermost: '_check_not_importing_main(:|\(\))|forking\.py:get_command_line:'}
      type: RuntimeError|^$
      priority: 7
    - seen:
        frames: >-
          (_fixup_main\w*:|forking\.py:prepare:|load\(from_parent)(.*\n){1,80}
          .*(process\.py:start:|/popen_\w+\.py:|pool\.py:_repopulate_pool|:get_preparation_data:|context\.py:(Manager|Pool):)
      needs: [cut]
      unless: [probed]
      priority: 7
    - type: ^$
      needs: [cut, importing-main]
      unless: [probed]
      priority: -4
      likely: >-
        The log ends while a child runs the main module again, before it says what failed there. That is
        usually code outside a main guard.
  examples:
    - "RuntimeError: An attempt has been made to start a new process before the current process has finished its bootstrapping phase."

main-not-importable:
  title: The child cannot find something in __main__
  stage: unpickle
  scenario: target-under-guard
  why: >-
    A fresh child finds functions and classes by importing the main module. It cannot see what is defined
    under the guard, in a notebook, at the prompt or on standard input.
  hidden: A forked child already has everything that its parent had defined when it was forked.
  fix: >-
    Define it at module level, above the guard. From a notebook or the prompt, move it into a file and import it.
  match:
    - message: can't get attribute .{1,200} on <module __(mp_)?main__
      needs: [crossing]
      priority: 7
    - message: can't get attribute .{1,200} on <module __(mp_)?main__ \(built-in\)|<module __mp_main__|module __mp_main__ has no attribute
      unless: [task]
      priority: 7
    # Python 3.14's wording; Python 2's; and the first one after Markdown ate the module.
    - message: module __main__ has no attribute|module object has no attribute|can't get attribute \w+ on $
      needs: [unpickling]
      priority: 7
    - message: ^can't get attribute [\w.]{0,100}(on <(m|mo|mod|modu|modul|module(m|mp|mpm|mpma|mpmai|ma|mai)?)?)?$
      needs: [unpickling]
      unless: [probed]
      priority: 6
      likely: The message is cut before it names the module. It is usually __main__.
    - seen: {frames: 'pool\.py:worker:task = get\(\)', innermost: 'ForkingPickler\.loads\('}
      type: ^$
      needs: [cut, fresh]
      unless: [probed]
      priority: -4
      likely: >-
        The log ends while a worker that was not forked reads its task, before it says what failed. That is
        usually a function that only the parent's __main__ has.
    - seen: {innermost: 'runpy(\.py|>)?:_get_code_from_file:'}
      needs: [cut, start-up]
      unless: [probed]
      priority: -3
      likely: The log ends where the child opens the main module's file, before it says what failed.
    - message: (No such file or directory|Invalid argument|can't find __main__).{0,300}(<(stdin|input|string|ipython[^>]*)>|[:/]$)
      needs: [importing-main]
      priority: 7
    - type: FileNotFoundError|OSError|IOError|ImportError|AssertionError
      needs: [reading-main, start-up]
      priority: 5
  examples:
    - "AttributeError: Can't get attribute 'work' on <module '__mp_main__' from '/srv/job.py'>"
    - "AttributeError: Can't get attribute 'work' on <module '__main__' (built-in)>"
    - "AttributeError: module '__mp_main__' has no attribute 'work'"

child-import-error:
  title: The child failed to import what the parent had
  stage: start-up
  scenario: module-loaded-by-path
  needs_fresh_child: true
  why: >-
    A fresh child imports every module again, by name. A module that was loaded from a path, made at run time,
    or found through a change that the child never makes, is not there for it.
  hidden: A forked child inherits sys.modules.
  fix: >-
    Make the module importable by its name (install it, or put its folder on sys.path before starting
    processes), or load it in the child from a Pool initializer.
  fix_without_pool: >-
    Make the module importable by its name: install it, or put its folder on sys.path before starting processes.
  match:
    - type: &import-errors ImportError|ModuleNotFoundError
      needs: [start-up]
      priority: 4
    - type: *import-errors
      needs: [unpickling]
      priority: 4
    - message: can't get attribute .{1,200} on <module|partially initialized module|^module [\w.]{1,100} has no attribute
      needs: [unpickling]
      priority: 3
    # The worker's own command line could not import the library that runs it.
    - message: Error while finding module specification for [\w.]{0,40}(loky|billiard|multiprocess)
      priority: 3
    - type: *import-errors
      seen: {frames: '\A(<string>)?:(<module>)?:(from.{0,200})?\Z'}
      needs: [beside-dead-worker]
      priority: 4
    - type: *import-errors
      needs: [child, fatal, beside-dead-worker]
      unless: [forked, task]
      priority: 4
    - seen: {innermost: ':<module>:(import|from.{1,200}import)|<frozen importlib'}
      type: ^$
      needs: [cut, start-up]
      unless: [probed]
      priority: -3
      likely: The log ends inside an import that a starting child makes, before it says what failed there.
    # Whatever module-level code raised the second time round.
    - type: ^(?!.*(Warning|Interrupt|Pipe|Memory))(.+)
      needs: [importing-main]
      priority: -2

import-side-effect:
  title: Module-level code ran again in each child
  stage: start-up
  scenario: output-at-import
  why: A fresh child imports the main module, so whatever that does outside the guard is done once per process.
  hidden: A forked child imports nothing.
  fix: Move printing, file truncation and other actions under `if __name__ == "__main__":`.
  match:
    # What it took the first time round is still taken: a lock file, a port, a folder's name.
    - type: BlockingIOError|FileExistsError
      needs: [importing-main]
      priority: 3
    - message: Address already in use|WinError (32|183|10048)\]|database is locked|table \w+ already exists
      needs: [importing-main]
      priority: 3
    # Windows lets only one process have a file, unless each says otherwise.
    - message: &file-is-taken >-
        being used by another process|WinError (32|33)\]|unable to lock file|file is already open|Could not set lock on file
      needs: [start-up]
      priority: 5
    - type: PermissionError
      needs: [importing-main, windows]
      unless: [probed]
      priority: 3
      likely: A file that the parent opened at import is opened again by each child. One that may not be written would look the same.
    - message: *file-is-taken
      needs: [beside-multiprocessing]
      unless: [probed, forked, linux, macos, threaded, task]
      likely: >-
        A file is in use by another process, as happens on Windows when each child opens it again at import.
        The log does not show which process has it.
    - message: _tracker.{0,3}There appear to be \d+ leaked semaphore
      unless: [probed, beside-traceback, beside-abrupt-end]
      likely: >-
        Semaphores are left over when each child's import makes a lock or a queue. A process that was killed
        leaves them too.
      fix: Make locks and queues on first use, or under the main guard, and not at import.

slow-start:
  title: A wait ran out while the child was still starting
  stage: start-up
  scenario: wait-shorter-than-start
  why: >-
    A fresh child starts an interpreter and imports the main module before it runs anything. That takes
    from a tenth of a second to many seconds.
  hidden: A forked child starts in a few milliseconds.
  fix: Have the child say that it is ready, as with an Event, and start the clock only then. Or wait far longer.

main-without-spec:
  title: The main module has no __spec__
  stage: start-up
  scenario: main-run-by-a-tool
  why: >-
    multiprocessing reads `__main__.__spec__` to tell a fresh child how to import the program. pdb before
    Python 3.13, and some IDEs and profilers, run the program in a module that lacks it.
  hidden: A forked child imports nothing.
  fix: Run it without the tool, or put `__spec__ = None` at the top of the main guard.
  match:
    - message: module __main__ has no attribute __spec__
      priority: 8
    - seen: {innermost: 'getattr\(main_module\.__spec__'}
      type: AttributeError|^$
      priority: 8
  examples:
    - "AttributeError: module '__main__' has no attribute '__spec__'"

frozen-without-freeze-support:
  title: A frozen program's child ran the program again
  stage: start-up
  logs_only: It needs a program built by PyInstaller, cx_Freeze or the like.
  why: >-
    A frozen program has no Python to start, so a fresh child is the program itself, with the option
    --multiprocessing-fork. Unless freeze_support() takes over there, it runs from the top.
  hidden: A forked child starts no program.
  fix: Call `multiprocessing.freeze_support()` first under the main guard, before any arguments are parsed.
  match:
    # An argument parser met the command line of a child, of the resource tracker or of the fork server.
    - message: >-
        ((unrecogni[sz]ed|unknown|unexpected|invalid|illegal) (extra|command line)? (argument|option|flag|choice|command|\w{1,10} value)
        |no such (option|command)|Could not consume arg|unable to load configuration from)
        .{0,200}(multiprocessing-fork|(parent_pid|pipe_handle|tracker_fd)=\d|from (multiprocess\w*|[\w.]{0,30}loky\.backend)\.\w{1,30} import)
        |option --multiprocessing-fork not recognized
      priority: 9
    # The program took those arguments for a number, a key or a file's name. A Python's own child has `-c` there.
    - type: ValueError|KeyError|FileNotFoundError|OSError|IOError
      message: ^(?!.*spawn_main).{0,400}(--multiprocessing-fork|(parent_pid|pipe_handle|tracker_fd)=\d)
      unless: [probed]
      priority: 9
  examples:
    - "tool: error: unrecognized arguments: --multiprocessing-fork tracker_fd=6 pipe_handle=8"
    - "tool: error: argument command: invalid choice: 'from multiprocessing.resource_tracker import main;main(5)'"
    - "Error: No such option: --multiprocessing-fork"
