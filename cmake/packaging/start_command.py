#!python
"""The wheel's command. The program lies inside the package, beside its DICOM dictionary."""

import os
import signal
import sys
from importlib.util import find_spec

package = find_spec("photopeak")
if package is None or package.origin is None:
    sys.exit("photopeak: its Python package is missing")
signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, which the program would inherit.
os.execv(os.path.join(os.path.dirname(package.origin), "bin", "photopeak"), sys.argv)
