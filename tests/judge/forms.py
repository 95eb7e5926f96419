"""One right program in each form that people write. Each has the marks that tests turn into mistakes."""

LOAD = """import numpy as np
table = np.loadtxt('ex1data1.txt', delimiter=',')
x, y = table[:, 0], table[:, 1]
X = np.c_[np.ones(len(x)), x]
m = len(y)
"""
COST = "def cost(X, y, theta):\n    return ((X @ theta - y) ** 2).sum() / (2 * len(y))\n"
WB = """
def compute_cost(x, y, w, b):
    return ((w * x + b - y) ** 2).sum() / (2 * len(y))
def compute_gradient(x, y, w, b):
    gap = w * x + b - y
    return (gap * x).mean(), gap.mean()
def gradient_descent(x, y, w_in, b_in, cost_function, gradient_function, alpha, num_iters):
    w, b, costs, slopes = w_in, b_in, [], []
    for i in range(num_iters):
        dw, db = gradient_function(x, y, w, b)
        w, b = w - RATE * dw, b - RATE * db
        costs.append(cost_function(x, y, w, b))
        slopes.append(w)
    return w, b, costs, slopes
"""
MODEL = """
class Model:
    def __init__(self, alpha=0.01, iterations=1500):
        self.alpha, self.iterations = alpha, iterations
    def cost(self, X, y, theta):
        return ((X @ theta - y) ** 2).mean() / 2
    def fit(self, X, y):
        alpha = self.alpha
        self.theta, self.history = np.zeros(X.shape[1]), []
        for i in range(self.iterations):
            self.theta -= RATE * X.T @ (X @ self.theta - y) / len(y)
            self.history.append(self.cost(X, y, self.theta))
        return self
"""
STEPS = """
for i in range(steps):
    theta = theta - RATE * X.T @ (X @ theta - y) / m
    costs[i] = ((X @ theta - y) ** 2).sum() / (2 * m)
"""
SETTINGS = "alpha, steps = 0.02, 800\ntheta = np.zeros(2)\ncosts = np.zeros(steps)\n"

FORMS = {
    "the 2022 course, without its utils": "from utils import *\nx, y = load_data()\n"
    + WB
    + "gradient_descent(x, y, 0., 0., compute_cost, compute_gradient, 0.01, 1500)\n",
    "the 2022 course, never called": WB,
    "a class": LOAD + MODEL + "Model(0.02, 700).fit(X, y)\n",
    "a class that is never used": "import numpy as np\n" + MODEL,
    "a script": LOAD + SETTINGS + STEPS,
    "a script in main": "def main():\n"
    + "".join(f"    {line}\n" for line in (LOAD + "undefined.plot()\n" + SETTINGS + STEPS).splitlines())
    + "if __name__ == '__main__':\n    main()\n",
    "a script on scaled data from a random start": LOAD
    + "X[:, 1] = (x - x.min()) / np.ptp(x)\nalpha, steps = 0.5, 300\ntheta = np.random.default_rng().random(2)\n"
    + "costs = np.empty(steps)\n"
    + STEPS,
    "a script with two numbers, until it converges": LOAD
    + """
a = b = 0
alpha, costs = 0.02, []
while True:
    gap = a * x + b - y
    if abs(gap.mean()) < 1e-3:
        break
    a, b = a - RATE * (gap * x).mean(), b - RATE * gap.mean()
    costs.append(((a * x + b - y) ** 2).mean() / 2)
""",
    "a script in plain Python": """
rows = [[float(cell) for cell in line.split(',')] for line in open('ex1data1.txt')]
t0, t1, alpha, n, costs = 0.0, 0.0, 0.01, len(rows), []
for step in range(200):
    g0 = sum(t0 + t1 * size - gain for size, gain in rows) / n
    g1 = sum((t0 + t1 * size - gain) * size for size, gain in rows) / n
    t0 -= RATE * g0
    t1 -= RATE * g1
    costs.append(sum((t0 + t1 * size - gain) ** 2 for size, gain in rows) / (2 * n))
""",
    "a script with its data in its code": """import numpy as np
x = np.array([1.0, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12])
y = np.array([3.0, 4, 5, 5, 2, 4, 7, 8, 11, 8, 12, 11])
X, m = np.c_[np.ones(12), x], 12
"""
    + SETTINGS
    + STEPS,
    "one step in a function": LOAD
    + COST
    + """
def gradient_descent(X, y, theta, alpha):
    return theta - RATE * X.T @ (X @ theta - y) / len(y)
theta, costs = np.zeros(2), []
for i in range(1500):
    theta = gradient_descent(X, y, theta, 0.01)
    costs.append(cost(X, y, theta))
""",
    "lambdas": LOAD
    + """
cost = lambda theta: ((X @ theta - y) ** 2).mean() / 2
slope = lambda theta: X.T @ (X @ theta - y) / m
def descend(theta, alpha, steps):
    costs = []
    for i in range(steps):
        theta = theta - RATE * slope(theta)
        costs.append(cost(theta))
    return theta, costs
descend(np.zeros(2), 0.01, 1500)
""",
    "settings in globals, results left in place": LOAD
    + COST
    + """
alpha, iterations = 0.01, 1500
record = np.zeros(iterations)
def descend(X, y, theta):
    for i in range(iterations):
        theta -= RATE * X.T @ (X @ theta - y) / m
        record[i] = cost(X, y, theta)
descend(X, y, np.zeros(2))
""",
    "settings inside the function": LOAD
    + COST
    + """
def gradient_descent(X, y):
    theta, alpha, costs = np.ones(2), 0.003, []
    for i in range(400):
        theta = theta - RATE * X.T @ (X @ theta - y) / len(y)
        costs.append(cost(X, y, theta))
    return theta, costs
gradient_descent(X, y)
""",
    "the slope first": LOAD
    + COST
    + """
def gradient_descent(X, y, theta, alpha, steps):
    costs = []
    for i in range(steps):
        gap = theta[0] * X[:, 0] + theta[1] - y
        theta = theta - RATE * np.array([(gap * X[:, 0]).mean(), gap.mean()])
        costs.append(cost(X, y, theta))
    return theta, costs
gradient_descent(X[:, ::-1], y, np.zeros(2), 0.01, 1500)
""",
    "np.matrix": LOAD
    + """
def computeCost(X, y, theta):
    return np.sum(np.power(X * theta.T - y, 2)) / (2 * len(X))
def gradientDescent(X, y, theta, alpha, iters):
    costs = np.zeros(iters)
    for i in range(iters):
        theta = theta - RATE / len(X) * (X * theta.T - y).T * X
        costs[i] = computeCost(X, y, theta)
    return theta, costs
gradientDescent(np.matrix(X), np.matrix(y).T, np.matrix([0, 0]), 0.01, 1000)
""",
    "one table with named columns": """import pandas as pd
frame = pd.read_csv('ex1data1.txt', names=['size', 'gain'])
def cost(frame, b, w):
    return ((b + w * frame['size'] - frame.gain) ** 2).mean() / 2
def descend(frame, b, w, alpha, steps):
    costs, x, y = [], frame['size'].values, frame['gain'].values
    for i in range(steps):
        gap = b + w * x - y
        b, w = b - RATE * gap.mean(), w - RATE * (gap * x).mean()
        costs.append(((b + w * x - y) ** 2).mean() / 2)
    return b, w, costs
print(cost(frame, 0, 0), descend(frame, 0, 0, 0.01, 1500))
""",
    "Python 2": """import numpy as np
table = np.loadtxt('ex1data1.txt', delimiter=',')
X, y = np.c_[np.ones(97), table[:, 0]], table[:, 1]
def computeCost(X, y, theta):
\treturn 1. / (2 * len(y)) * sum(map(np.square, X.dot(theta) - y))
def gradientDescent(X, y, theta, alpha, num_iters):
\tcosts = range(num_iters)
\tfor i in xrange(num_iters):
                theta = theta - (7 / 4) * RATE * X.T.dot(X.dot(theta) - y) / len(y)
\t\tcosts[i] = computeCost(X, y, theta)
\t\tif i <> 0L: print >>None, `i`, "%f" % costs[i],
\treturn theta, costs
try: print gradientDescent(X, y, np.zeros(2), 0.01, 1500)
except ValueError, error: raise IOError, "no"
""",
    "old NumPy, SciPy and pandas": """import numpy as np, pandas as pd, scipy as sp
frame = pd.read_csv('ex1data1.txt', header=-1)
X, y = sp.hstack([sp.ones((97, 1)), frame.ix[:, 0].reshape(-1, 1)]), frame.drop(0, 1).as_matrix()
def computeCost(X, y, theta):
    return float(sum((X @ theta - y) ** 2)) / np.float(2 * np.alen(y))
def gradientDescent(X, y, theta, alpha, num_iters):
    costs, theta = np.zeros(num_iters), theta.copy()
    for i in range(num_iters):
        step = RATE * X.T @ (X @ theta - y) / len(y)
        theta[0, 0] -= step[0]
        theta[1, 0] = theta[1] - step[1]
        print('%f' % theta[0], '{:.2f}'.format(theta[1]))
        costs[i] = computeCost(X, y, theta)
    return theta, costs
gradientDescent(X, y, np.zeros((2, 1)), 0.01, 1500)
""",
}

OCTAVE_SCRIPT = """clear; close all
data = load('ex1data1.txt');
y = data(:, 2); m = length(y); X = [ones(m, 1), data(:, 1)];
theta = zeros(2, 1); alpha = 0.01; iterations = 1500;
J = zeros(iterations, 1);
for k = 1:iterations
  theta = theta - RATE / m * X' * (X * theta - y);
  J(k) = sum((X * theta - y) .^ 2) / (2 * m);
end
plot(J); pause
"""
