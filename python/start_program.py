#!python
"""Becomes the program of this name in the package, without the time that importing it takes."""

import os
import signal
import sys
from importlib.machinery import PathFinder

package = PathFinder.find_spec("passgym")
assert package is not None and package.origin is not None
name = os.path.basename(os.path.realpath(__file__))  # It may be started through a link.
program = os.path.join(os.path.dirname(package.origin), "bin", name)
os.environ.setdefault("PASSGYM_PYTHON", sys.executable)
for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
    signal.signal(ignored_by_python, signal.SIG_DFL)
os.execv(program, [program, *sys.argv[1:]])
