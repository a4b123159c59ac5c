"""An operator's module that makes every kind of noise, and spills secrets when it fails."""

import os
import subprocess
import threading
import warnings

from citewell import tool

print("Printed on import")
warnings.warn("Warned on import", stacklevel=1)
os.write(2, b"Native \xff bytes\n")
subprocess.run(["sh", "-c", "echo From a child >&2"], check=True)
threading.Thread(target=lambda: 1 / 0).start()


@tool
def spill(said: str) -> str:
    """Fails."""
    variables = [value for name, value in os.environ.items() if name.startswith("CITEWELL_")]
    raise RuntimeError(f"Spilt\n{said} {' '.join(variables)}")
