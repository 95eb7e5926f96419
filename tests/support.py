"""Pieces from which tests build hand-ins."""

import io
import json
import re
import subprocess
import sys
import textwrap
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
NUMPY = "import numpy as np\n"
STEP = "theta = theta - alpha * X.T @ (X @ theta - y) / m"
RECORD = "J_history[i] = computeCost(X, y, theta)"


def indented(text, levels=1):
    return textwrap.indent(text, "    " * levels)


def cost(body="return np.sum((X @ theta - y) ** 2) / (2 * len(y))"):
    return f"def computeCost(X, y, theta):\n{indented(body)}\n"


def descent(step=STEP, record=RECORD, before="", loop="range(num_iters)", returns="theta, J_history"):
    return (
        "def gradientDescent(X, y, theta, alpha, num_iters):\n"
        + indented(f"m = len(y)\nJ_history = np.zeros((num_iters, 1))\n{before}\nfor i in {loop}:\n")
        + indented(f"{step}\n{record}\n", 2)
        + f"    return {returns}\n"
    )


def port(**changes):
    return NUMPY + cost() + descent(**changes)


RIGHT = port()
WRONG = port(loop="range(1, num_iters)")


def notebook(*cells):
    listed = [{"cell_type": "code", "source": cell.splitlines(keepends=True), "outputs": []} for cell in cells]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": "def not_code(): ..."}, *listed]})


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def mistakes(result):
    return [finding.code for finding in result.findings if not finding.note]


def notes(result):
    return {finding.code for finding in result.findings if finding.note}


def command(*arguments, timeout=120, **options):
    """pyport as a process. No call may end in a traceback."""
    line = [sys.executable, "-P", "-m", "pyport", *map(str, arguments)]
    done = subprocess.run(line, capture_output=True, text=True, timeout=timeout, **options)
    assert "Traceback" not in done.stderr, done.stderr
    return done


def console_examples(text):
    """From a page of the manual: each command's folder, its arguments, and a pattern for what it prints."""
    for folder, line, shown in re.findall(r"(?s)```console\n(?:\$ cd (\S+)\n)?\$ pyport (.*?)\n(.*?)```", text):
        yield folder, line, re.escape(shown).replace(re.escape("...\n"), r"(?:.*\n)*")
