missing-main-guard:
  title: A child ran the main module again and started processes itself
  stage: start-up
  scenario: missing-main-guard
  why: >-
    A fresh child imports the main module to find what it needs. Without a guard, that import runs the whole
    script again, up to the line that starts processes.
  hidden: A forked child carries on from where its parent is, and imports nothing.
  fix: >-
    Put the code that starts processes under `if __name__ == "__main__":`. In a frozen program, call
    multiprocessing.freeze_support() first there.
  match:
    - message: >-
        attempt has been made to start a new process|finished its bootstrapp?ing phase|forgotten to use the proper idiom
        |Attempt to start a new process before the current|freeze_support\(\) line can be omitted
        |without protecting your import|Attempting to do parallel computing without protecting
      priority: 8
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
    - message: module __main__ has no attribute __spec__
      priority: 7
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
  why: >-
    A fresh child imports every module again, by name. A module that was loaded from a path, made at run time,
    or found through a change that the child never makes, is not there for it.
  hidden: A forked child inherits sys.modules.
  fix: >-
    Make the module importable by its name (install it, or put its folder on sys.path before starting
    processes), or load it in the child from a Pool initializer.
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
    # Whatever module-level code raised the second time round.
    - type: ^(?!.*(Warning|Interrupt|Pipe|Memory))(.+)
      needs: [importing-main]
      priority: -2

state-not-inherited:
  title: The child relied on state that only a fork would have copied
  stage: run
  scenario: global-set-under-guard
  why: >-
    A fresh child imports your modules and nothing more. What the parent did after that (setting globals,
    parsing flags, filling registries, configuring a framework) has not happened in it.
  hidden: A forked child starts with a copy of all of its parent's state.
  fix: Pass the state as an argument, or set it up again in each worker with a Pool initializer.
  # A live cell gets this from comparing start methods, or the parent's globals with the child's.
  match:
    - type: NameError
      needs: [child, fresh]
      unless: [probed, importing-main]
    - type: AppRegistryNotReady|UnparsedFlagAccessError
      needs: [child]
      unless: [probed]
    - message: settings are not configured|Working outside of application context|GlobalHydra is not initialized|HydraConfig was not set
      needs: [child, fresh]
      unless: [probed]

import-side-effect:
  title: Module-level code ran again in each child
  stage: start-up
  scenario: output-at-import
  why: A fresh child imports the main module, so whatever that does outside the guard is done once per process.
  hidden: A forked child imports nothing.
  fix: Move printing, file truncation and other actions under `if __name__ == "__main__":`.
