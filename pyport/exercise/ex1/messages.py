"""What to tell the author about each of ex1's mistakes: what happened, why, and where to look."""

from typing import Any

from pyport.exercise.model import Diagnosis

# code: (section of the guide, message). None of them gives the formula away.
_MESSAGES = {
    "sequential-update": (
        "passing-by-value",
        "One parameter is updated from the other's new value{}, so they do not move together. In Octave, "
        "temp = theta makes a copy; in NumPy it only gives the same array a second name. Check that every "
        "parameter's update uses theta as it was before the step.",
    ),
    "steps-off-by-one": (
        "indices-and-ranges",
        "The descent takes {}. Octave's 1:n includes both ends, while Python's range(a, b) stops before b. "
        "Count how often the loop runs.",
    ),
    "early-return": (
        "",
        "The descent takes a single step, whatever num_iters is. Octave closes a loop with `end`, but in "
        "Python only the indentation does. Check that the update is inside the loop and the return outside it.",
    ),
    "start-ignored": (
        "",
        "The theta that is passed in is replaced by {}, which stays hidden while the caller starts there too. "
        "Octave's original goes on from the theta it is given. Look for a line that sets theta before the loop.",
    ),
    "argument-ignored": (
        "",
        "The result does not change with the argument {}. An Octave "
        "function cannot see the script's variables, but a Python function can, so a misspelt name goes "
        "unnoticed. Look for a fixed number or a top-level variable in the argument's place.",
    ),
    "gradient-sign": (
        "",
        "Each step goes uphill, so the cost grows. The two languages agree here: check the sign of the update, "
        "and which way round the error is taken.",
    ),
    "gradient-scale": (
        "division-and-precedence",
        "Each step has the right direction but is {}. Both languages read a / b * c from the left. Check the "
        "factor in front of the gradient, and what m counts.",
    ),
    "gradient-summed": (
        "the-axis-of-sum-and-mean",
        "{} moves by the sum of both parameters' gradients. Octave's sum adds down each column, while np.sum "
        "adds everything unless it is given an axis. Look at what is summed, "
        "and whether a running sum starts afresh for each parameter.",
    ),
    "indexing": (
        "indices-and-ranges",
        "The slope's update uses one number or row of X where it needs a whole column. In Octave X(2) is a "
        "single element, and in NumPy X[1] is a row. Look at how the feature is taken out of X.",
    ),
    "broadcast": (
        "broadcasting",
        "The error has become an m by m table, with every prediction set against every y. Octave has no flat "
        "vectors, but in NumPy (m,) minus (m, 1) broadcasts without complaint. Print the shapes of the "
        "prediction and of y.",
    ),
    "stale-gradient": (
        "",
        "theta moves in a straight line, because every step uses the error at the starting theta. Neither "
        "language works a variable out again when theta changes. Look at where the error is computed, and "
        "from which theta.",
    ),
    "gradient-accumulates": (
        "",
        "The gradient's running sum is not reset, so each one also holds those before it. Octave's matrix "
        "product starts afresh each time; a sum in a loop does not. Look at where the sum is set to zero.",
    ),
    "update-per-example": (
        "matrix-and-element-wise-products",
        "theta moves after every single example, which is stochastic descent. Octave's matrix product adds up "
        "all the examples before one update. Look at whether the update stands inside the loop over examples.",
    ),
    "example-skipped": (
        "indices-and-ranges",
        "The sum over the examples leaves out the {} one. Octave's 1:m covers them all, while in Python they are "
        "numbered from 0 to m - 1. Look at the ends of the loop or slice over the examples.",
    ),
    "update-overwritten": (
        "",
        "Every step sets out from the starting theta again, so the steps do not add up. Look at which variable "
        "the update reads and which one it writes.",
    ),
    "parameter-mixed-up": (
        "indices-and-ranges",
        "The slope's new value is built on the intercept, not on the slope's own old value. Octave's theta(1) is "
        "NumPy's theta[0], and its theta(2) is theta[1]. Compare the indices on both sides of the update.",
    ),
    "integer-theta": (
        "integer-arrays",
        "The result loses its fractions, because an integer array holds it. Octave's [0; 0] holds doubles, but "
        "np.array([0, 0]) holds integers and cuts whatever is stored in it. Look at the dtype of each array "
        "that is written to.",
    ),
    "theta-not-updated": (
        "passing-by-value",
        "theta comes back as it went in. Either the error is never computed, or the updated values are lost. "
        "In both languages an expression changes nothing until it is assigned: follow theta through one step.",
    ),
    "single-precision": (
        "single-precision",
        "The numbers are right to about 7 digits only. Octave works in doubles throughout, so look for "
        "float32, single or rounding.",
    ),
    "cost-scale": (
        "division-and-precedence",
        "The cost is {}. Both languages read 1 / 2 * m from the left, as (1 / 2) * m. Check the factor in "
        "front of the sum, and its brackets.",
    ),
    "cost-formula": (
        "matrix-and-element-wise-products",
        "The cost {}. Follow the errors from the subtraction to the sum, and print their shape on the way.",
    ),
    "hard-coded": (
        "",
        "The result is ex1's well-known answer, whatever the arguments are. It has to be computed from them.",
    ),
    "history-before-update": (
        "",
        "J_history begins with the cost before any step{}. Octave's original records the cost after each "
        "update. Look at the order of the lines in the loop, and at which theta the recorded cost uses.",
    ),
    "history-unfilled": (
        "indices-and-ranges",
        "J_history {}. Octave's original stores one cost for each step. Look at the line that records the "
        "cost: whether it is inside the loop, and which element it writes.",
    ),
    "history-missing": (
        "",
        "The function gives no J_history. Octave returns every output named in the function's first line, but "
        "Python returns only what the return statement lists. Keep the cost after each step, and return it too.",
    ),
}
_UNTELLING = {"broadcast", "theta-not-updated", "early-return", "argument-ignored", "hard-coded"}
_MIMICS = {"start-ignored": "theta", "gradient-scale": "alpha", "steps-off-by-one": "num_iters"}
_IN_THE_LOOP = {"steps-off-by-one", "early-return", "stale-gradient", "gradient-accumulates", "update-per-example"}
_ANYWHERE = {
    "start-ignored",
    "argument-ignored",
    "broadcast",
    "integer-theta",
    "single-precision",
    "hard-coded",
    "example-skipped",
}


def diagnosis(code: str, outputs: tuple[int, ...], detail: str = "", modelled: bool = True) -> Diagnosis:
    guide, message = _MESSAGES[code]
    site: Any = "loop" if code in _IN_THE_LOOP else "function" if code in _ANYWHERE else "output"
    return Diagnosis(
        code, message.format(detail), outputs, guide, code not in _UNTELLING, site, _MIMICS.get(code, ""), modelled
    )
