<?xml version="1.0" encoding="utf-8"?>
<testsuites tests="1" failures="1" errors="0" skipped="0" time="0.055" name="spawnlab">
  <testsuite tests="1" failures="1" errors="0" skipped="0" time="0.055" name="local (Linux, Python 3.11.7)">
    <testcase classname="check" name="main[spawn-local]" time="0.055">
      <failure message="expected pass, got fail (lambda)">error: PicklingError: Can't pickle &lt;function &lt;lambda&gt; at 0x7fa3820d84a0&gt;: attribute lookup &lt;lambda&gt; on __main__ failed
culprit: Process._target (function &lt;lambda&gt;), defined at program.py:3
at: program.py:3</failure>
      <system-err>Traceback (most recent call last):
  File "~/project/program.py", line 3, in &lt;module&gt;
    multiprocessing.Process(target=lambda: 0).start()
  File "/usr/lib/python3.11/multiprocessing/process.py", line 121, in start
    self._popen = self._Popen(self)
                  ^^^^^^^^^^^^^^^^^
  File "/usr/lib/python3.11/multiprocessing/context.py", line 224, in _Popen
    return _default_context.get_context().Process._Popen(process_obj)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
  File "/usr/lib/python3.11/multiprocessing/context.py", line 288, in _Popen
    return Popen(process_obj)
           ^^^^^^^^^^^^^^^^^^
  File "/usr/lib/python3.11/multiprocessing/popen_spawn_posix.py", line 32, in __init__
    super().__init__(process_obj)
  File "/usr/lib/python3.11/multiprocessing/popen_fork.py", line 19, in __init__
    self._launch(process_obj)
  File "/usr/lib/python3.11/multiprocessing/popen_spawn_posix.py", line 47, in _launch
    reduction.dump(process_obj, fp)
  File "/usr/lib/python3.11/multiprocessing/reduction.py", line 60, in dump
    ForkingPickler(file, protocol).dump(obj)
_pickle.PicklingError: Can't pickle &lt;function &lt;lambda&gt; at 0x7fa3820d84a0&gt;: attribute lookup &lt;lambda&gt; on __main__ failed
</system-err>
    </testcase>
  </testsuite>
</testsuites>
