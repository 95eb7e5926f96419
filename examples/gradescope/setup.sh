#!/usr/bin/env bash
# Gradescope runs this once, to build the autograder's image. pyport's wheel lies beside it.
set -euo pipefail
root=${AUTOGRADER:-/autograder}

python=python3
if ! python3 -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install -y python3.11-venv
    python=python3.11
fi
"$python" -m venv "$root/venv"
wheel=("$root"/source/octave_pyport-*.whl)
"$root/venv/bin/pip" install --quiet "${wheel[0]}[wasm]"

# For containers without Landlock. If the log says that pandas and SciPy were left out, build the image again.
PYPORT_HOME=$root/pyport "$root/venv/bin/pyport" install-wasm "$@"

# Hand-ins can import NumPy, SciPy, pandas and matplotlib. For more, uncomment this and name them. They do not reach
# the WebAssembly sandbox.
# "$root/venv/bin/pip" install --quiet scikit-learn seaborn

# Hand-ins in Octave, and --seed, need Octave. To add it, uncomment this:
# apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends octave
