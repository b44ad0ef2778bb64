"""Let tests and capabilities import any capability of this library by its name."""

import os
import sys

for folder, children, _ in os.walk(os.path.dirname(os.path.abspath(__file__))):
    children[:] = [child for child in children if not child.startswith((".", "_"))]
    sys.path.append(folder)
