"""A class of generated hand-ins in the proportions of real ones.

They have drivers that plot and fill a grid of costs, pandas, np.matrix, loops in plain Python, notebooks and folders,
and some are in Octave. A quarter have a fault in the history, and a sixth are wrong.
"""

import json
import random

from generated_class import notebook

IMPORTS = "import numpy as np\nimport matplotlib.pyplot as plt\nfrom mpl_toolkits.mplot3d import Axes3D\n"
LOADING = {
    "numpy": "data = np.loadtxt('data/ex1data1.txt', delimiter=',')\n",
    "pandas": "import pandas as pd\nframe = pd.read_csv('ex1data1.txt', names=['size', 'gain'])\n"
    "print(frame.describe())\nframe.plot(kind='scatter', x='size', y='gain')\ndata = frame.values\n",
}
# How the arrays are made, the body of the cost, and one step.
STYLES = {
    "flat": (
        "X, y, theta = np.c_[np.ones(len(data)), data[:, 0]], data[:, 1], np.zeros(2)\n",
        "return np.sum((X.dot(theta) - y) ** 2) / ({half} * len(y))",
        "theta = theta - {rate} / len(y) * X.T.dot(X.dot(theta) - y)",
    ),
    "matrix": (
        "X, y = np.matrix(np.c_[np.ones(len(data)), data[:, 0]]), np.matrix(data[:, 1:])\ntheta = np.matrix([0, 0])\n",
        "return np.sum(np.power(X * theta.T - y, 2)) / ({half} * len(X))",
        """error, new = X * theta.T - y, np.matrix(np.zeros(theta.shape))
        for j in range(theta.shape[1]):
            new[0, j] = theta[0, j] - {rate} / len(X) * np.sum(np.multiply(error, X[:, j]))
        theta = new""",
    ),
    "plain": (
        "X, y, theta = np.c_[np.ones(len(data)), data[:, 0]], data[:, 1], np.zeros(2)\n",
        """total = 0
    for k in range(len(y)):
        total += (theta[0] + theta[1] * X[k, 1] - y[k]) ** 2
    return total / ({half} * len(y))""",
        """level = slope = 0
        for k in range(len(y)):
            gap = theta[0] + theta[1] * X[k, 1] - y[k]
            level, slope = level + gap, slope + gap * X[k, 1]
        theta = theta - {rate} / len(y) * np.array([level, slope])""",
    ),
}
COST = "def compute_cost(X, y, theta):\n    # hand-in {number}\n    {body}\n"
DESCENT = """def gradient_descent(X, y, theta, alpha, iterations):
    costs{number} = np.zeros(iterations)
    for i in range({first}iterations):
        {before}{step}
        {after}
    return {returned}
"""
RUN = """plt.scatter(data[:, 0], data[:, 1])
print(compute_cost(X, y, theta))
result = gradient_descent(X, y, theta, 0.01, 1500)
plt.show()
"""
GRID = """levels, slopes = np.linspace(-10, 10, 100), np.linspace(-1, 4, 100)
surface = np.zeros((100, 100))
for a in range(100):
    for b in range(100):
        surface[a, b] = compute_cost(X, y, np.reshape([levels[a], slopes[b]], theta.shape))
plt.figure().add_subplot(projection='3d').plot_surface(levels, slopes, surface)
"""
OCTAVE = {
    "computeCost.m": "function J = computeCost(X, y, theta)\n% hand-in {number}\n"
    "J = sum((X * theta - y) .^ 2) / ({half} * length(y));\nend\n",
    "gradientDescent.m": """function [theta, J_history] = gradientDescent(X, y, theta, alpha, num_iters)
J_history = zeros(num_iters, 1);
for k = 1:num_iters
  theta = theta - {rate} / length(y) * X' * (X * theta - y);
  J_history(k) = computeCost(X, y, theta);
end
end
""",
    "ex1.m": """clear; close all
data = load('ex1data1.txt'); X = [ones(97, 1), data(:, 1)]; y = data(:, 2);
plot(X(:, 2), y, 'rx'); pause;
theta = gradientDescent(X, y, zeros(2, 1), 0.01, 1500)
""",
}
FAULTS = {"": 58, "no history": 13, "early history": 12, "rate": 7, "half": 5, "steps": 5}


def handin(number):
    """Its files, and the verdict that it should get."""
    chance = random.Random(number)
    (fault,) = chance.choices(list(FAULTS), list(FAULTS.values()))
    marks = {"number": number, "half": 1 if fault == "half" else 2, "rate": "2 * alpha" if fault == "rate" else "alpha"}
    if chance.random() < 0.07:
        verdict = "wrong" if fault in ("half", "rate") else "faithful"
        return {name: text.format(**marks) for name, text in OCTAVE.items()}, verdict
    (style,) = chance.choices(list(STYLES), (65, 20, 15))
    arrays, body, step = (part.format(**marks) for part in STYLES[style])
    record = f"costs{number}[i] = compute_cost(X, y, theta)"
    cost = COST.format(number=number, body=body)
    descent = DESCENT.format(
        number=number,
        first="1, " * (fault == "steps"),
        before=f"{record}\n        " * (fault == "early history"),
        step=step,
        after=record * (fault != "early history"),
        returned="theta" + f", costs{number}" * (fault != "no history"),
    )
    loading = LOADING["pandas" if style == "matrix" or chance.random() < 0.25 else "numpy"]
    driver = [loading, arrays, RUN, GRID * (chance.random() < 0.5)]
    form = chance.choice(("script", "notebook", "folder"))
    if form == "notebook":
        files = {"ex1.ipynb": json.dumps(notebook([IMPORTS, cost, descent, *driver], 300_000, number))}
    elif form == "script":
        files = {"ex1.py": "\n".join([IMPORTS, cost, descent, *driver])}
    else:
        own = "from cost import compute_cost\n"
        files = {
            "cost.py": f"import numpy as np\n{cost}",
            "descent.py": f"import numpy as np\n{own}{descent}",
            "ex1.py": "\n".join([IMPORTS, own, "from descent import gradient_descent", *driver]),
        }
    return files, "partial" if "history" in fault else "wrong" if fault else "equivalent"


def write_class(folder, size):
    """Gives each student's right verdict."""
    verdicts = {}
    for number in range(size):
        name = f"example{number:05}"
        files, verdicts[name] = handin(number)
        (folder / name).mkdir(parents=True)
        for file, text in files.items():
            (folder / name / file).write_text(text)
    return verdicts
