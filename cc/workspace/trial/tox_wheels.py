"""A program that runs in the sandbox, before tox: `tox_wheels.py FOLDER` packs what is installed beside it as wheels.

On every run tox has pip build the project from its source archive, and pip then downloads the build tools. They are
those in tox's own packaging environment, so with these wheels it needs no network.
"""

import os
import sys
import zipfile
from importlib.metadata import distributions

if __name__ == "__main__":
    for installed in distributions():
        lines = (installed.read_text("WHEEL") or "").splitlines()
        tags = [line.split()[1] for line in lines if line.startswith("Tag:")]
        name = installed.metadata["Name"].replace("-", "_")
        if tags and name != "pip":
            with zipfile.ZipFile(os.path.join(sys.argv[1], f"{name}-{installed.version}-{tags[-1]}.whl"), "w") as wheel:
                for file in installed.files or ():
                    if file.parts[0] != ".." and file.suffix != ".pyc" and os.path.isfile(file.locate()):
                        wheel.write(file.locate(), str(file))
