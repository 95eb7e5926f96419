"""A class of distinct generated hand-ins. Half import pandas and pyplot, a quarter are wrong."""

import base64
import json
import random

HEAVY = "import pandas as pd\nimport matplotlib.pyplot as plt\n"
COST = """
def computeCost(X, y, theta):
    # hand-in {number}
    {error} = X @ theta - y
    return {cost}
"""
DESCENT = """
def gradientDescent(X, y, theta, alpha, num_iters):
    m{number} = len(y)
    J_history = np.zeros((num_iters, 1))
    for {step} in range({first}num_iters):
        {before}theta = theta - {factor}alpha / m{number} * (X.T @ (X @ theta - y))
        {after}
    return theta, J_history
"""
COSTS = ("np.sum({0} ** 2) / (2 * len(y))", "({0}.T @ {0}).item() / (2 * len(y))", "np.mean(np.square({0})) / 2")
MISTAKES = {"steps": "wrong", "scale": "wrong", "history": "partial", "unknown": "wrong"}


def handin(number):
    """Its code in cells, and the verdict that it should get."""
    chance = random.Random(number)
    mistake = chance.choice(list(MISTAKES)) if chance.random() < 0.25 else None
    error, step = chance.choice(("e", "err", "residual")), chance.choice(("i", "k", "step"))
    record = f"J_history[{step}] = computeCost(X, y, theta)"
    descent = DESCENT.format(
        number=number,
        step=step,
        first="1, " * (mistake == "steps"),
        factor={"scale": "2 * ", "unknown": f"1.0{number + 1} * "}.get(mistake, ""),
        before=f"{record}\n        " * (mistake == "history"),
        after=record * (mistake != "history"),
    )
    cost = COST.format(number=number, error=error, cost=chance.choice(COSTS).format(error))
    return ["import numpy as np\n" + HEAVY * (number % 2), cost, descent], MISTAKES.get(mistake, "faithful")


def notebook(cells, output_bytes=0, seed=0):
    picture = base64.b64encode(random.Random(seed).randbytes(output_bytes * 3 // 4)).decode()
    shown = [{"output_type": "display_data", "metadata": {}, "data": {"image/png": picture}}]
    listed = [
        {"cell_type": "code", "metadata": {}, "execution_count": None, "source": cell, "outputs": shown * (k == 0)}
        for k, cell in enumerate(cells)
    ]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    return {"cells": listed, "metadata": kernel, "nbformat": 4, "nbformat_minor": 4}


def write_class(folder, size):
    """Every tenth hand-in is a notebook with 1 MB of output. Gives each student's right verdict."""
    folder.mkdir()
    verdicts = {}
    for number in range(size):
        name = f"example{number:05}"
        cells, verdicts[name] = handin(number)
        if number % 10 == 9:
            (folder / f"{name}.ipynb").write_text(json.dumps(notebook(cells, 10**6, number)))
        else:
            (folder / f"{name}.py").write_text("\n".join(cells))
    return verdicts
