"""What is wrong with a hand-in: what happened, why, and where to look. None of these gives a formula away."""

from pyport.findings.entry import Entry

OF_EX1 = {
    "sequential-update": Entry(
        "one parameter is updated from the other's new value",
        "One parameter is updated from the other's new value{}, so they do not move together. Check that every "
        "parameter's update uses theta as it was before the step. A second name does not keep the old values: "
        "temp = theta makes a copy in Octave, but not in NumPy.",
        "passing-by-value",
    ),
    "steps-off-by-one": Entry(
        "a step too few or too many",
        "The descent takes {}. Octave's 1:n includes both ends, while Python's range(a, b) stops before b. Count "
        "how often the loop runs.",
        "indices-and-ranges",
    ),
    "early-return": Entry(
        "the descent returns before its last step",
        "The descent stops after {}, whatever num_iters is. Look at what ends the loop: its limit, a break, or a "
        "return that is indented into it. Octave closes a loop with `end`, but in Python only the indentation does.",
    ),
    "start-ignored": Entry(
        "the starting theta is not used",
        "The theta that is passed in is replaced by {}, which stays hidden while the caller starts there too. "
        "Octave's original goes on from the theta it is given. Look for a line that sets theta before the loop.",
    ),
    "argument-ignored": Entry(
        "the result does not follow an argument",
        "The result does not change with the argument {}. An Octave function cannot see the script's variables, "
        "but a Python function can, so a misspelt name goes unnoticed. Look for a fixed number or a top-level "
        "variable in the argument's place.",
    ),
    "gradient-sign": Entry(
        "each step goes uphill",
        "Each step goes uphill, so the cost grows. The two languages agree here: check the sign of the update, "
        "and which way round the error is taken.",
    ),
    "gradient-scale": Entry(
        "each step is too long or too short by a factor",
        "Each step has the right direction but is {}. Check each factor of the gradient, and what m counts.",
        "division-and-precedence",
    ),
    "gradient-summed": Entry(
        "the gradient is summed over both parameters",
        "{} moves by the sum of both parameters' gradients. Octave's sum adds down each column, while np.sum adds "
        "everything unless it is given an axis. Look at what is summed, and whether a running sum starts afresh "
        "for each parameter.",
        "the-axis-of-sum-and-mean",
    ),
    "indexing": Entry(
        "the errors are not weighted by the feature's column",
        "The slope's update does not weight each error by that example's own feature. In Octave X(2) is a single "
        "element, and in NumPy X[1] is a row. Look at how the feature's column is taken out of X.",
        "indices-and-ranges",
    ),
    "broadcast": Entry(
        "the error becomes an m by m table",
        "The error has become an m by m table, with every prediction set against every y. Octave has no flat "
        "vectors, but in NumPy (m,) minus (m, 1) broadcasts without complaint. Print the shapes of the prediction "
        "and of y.",
        "broadcasting",
    ),
    "stale-gradient": Entry(
        "the error is computed only once",
        "theta moves in a straight line, because every step uses the error at the starting theta. Neither "
        "language works a variable out again when theta changes. Look at where the error is computed, and from "
        "which theta.",
    ),
    "gradient-accumulates": Entry(
        "a running sum is not reset",
        "The gradient's running sum is not reset, so each one also holds those before it. Octave's matrix product "
        "starts afresh each time; a sum in a loop does not. Look at where the sum is set to zero.",
    ),
    "update-per-example": Entry(
        "theta moves after each example",
        "theta moves after every single example, which is stochastic descent. Octave's matrix product adds up all "
        "the examples before one update. Look at whether the update stands inside the loop over examples.",
        "matrix-and-element-wise-products",
    ),
    "example-skipped": Entry(
        "the sum leaves out the first or the last example",
        "The sum over the examples leaves out the {} one. Octave's 1:m covers them all, while in Python they are "
        "numbered from 0 to m - 1. Look at the ends of the loop or slice over the examples.",
        "indices-and-ranges",
    ),
    "update-overwritten": Entry(
        "each step starts again from the first theta",
        "Every step sets out from the starting theta again, so the steps do not add up. Look at which variable "
        "the update reads and which one it writes.",
    ),
    "parameter-mixed-up": Entry(
        "the intercept stands for the slope",
        "The slope's new value is built on the intercept, not on the slope's own old value. Octave's theta(1) is "
        "NumPy's theta[0], and its theta(2) is theta[1]. Compare the indices on both sides of the update.",
        "indices-and-ranges",
    ),
    "integer-theta": Entry(
        "an integer array holds the result",
        "The result loses its fractions, because an integer array holds it. Octave's [0; 0] holds doubles, but "
        "np.array([0, 0]) holds integers and cuts whatever is stored in it. Look at the dtype of each array that "
        "is written to.",
        "integer-arrays",
    ),
    "theta-not-updated": Entry(
        "theta comes back as it went in",
        "theta comes back as it went in. Either the error is never computed, or the updated values are lost. In "
        "both languages an expression changes nothing until it is assigned: follow theta through one step.",
        "passing-by-value",
    ),
    "cost-scale": Entry(
        "the cost is off by a factor",
        "The cost is {}. Check each factor of the sum against the original's.",
        "division-and-precedence",
    ),
    "cost-formula": Entry(
        "the errors are not squared, or not summed",
        "The cost {}. Follow the errors from the subtraction to the sum, and print their shape on the way.",
        "matrix-and-element-wise-products",
    ),
    "hard-coded": Entry(
        "the result is ex1's known answer, whatever the arguments",
        "The result is ex1's well-known answer, whatever the arguments are. It has to be computed from them.",
    ),
    "history-before-update": Entry(
        "the cost is recorded before the step",
        "J_history begins with the cost before any step{}. Octave's original records the cost after each update. "
        "Look at the order of the lines in the loop, and at which theta the recorded cost uses.",
    ),
    "history-unfilled": Entry(
        "the costs are not all stored",
        "J_history {}. Octave's original stores one cost for each step. Look at the line that records the cost: "
        "whether it is inside the loop, and which element it writes.",
        "indices-and-ranges",
    ),
    "history-missing": Entry(
        "no history of the cost comes out",
        "No history of the cost comes out. Octave's original stores the cost after each step, and returns those "
        "costs beside theta. A Python function returns only what its return statement lists, so it is not enough to "
        "print or plot them.",
    ),
}

OF_ANY_EXERCISE = {
    "output-order": Entry(
        "the outputs are in another order",
        "The outputs are Octave's, but in another order. Octave's order is that of the function's first line; "
        "Python's is that of the return statement.",
        "several-outputs",
    ),
    "transposed": Entry(
        "the result is transposed",
        "{} has Octave's numbers, transposed. Look for a missing or extra .T, and at the order of a product.",
        "flat-and-column-vectors",
    ),
    "memory-order": Entry(
        "it is reshaped along rows, where Octave goes down columns",
        "{} has Octave's numbers in other places. Octave's reshape and (:) go down the columns, while NumPy's "
        "reshape, ravel and flatten go along the rows unless told otherwise.",
        "column-major-reshape",
    ),
    "population-std": Entry(
        "a deviation is divided by m, not by m - 1",
        "{} is off by just the factor between dividing a deviation by m and by m - 1. Octave's std and var divide "
        "by m - 1, and NumPy's by m unless told otherwise.",
        "std",
    ),
    "index-base": Entry(
        "an index is off by one",
        "{} is what an index that is off by one would give. Octave counts from 1 and Python from 0, so look at "
        "each index that is passed in or returned.",
        "indices-and-ranges",
    ),
    "truncated": Entry(
        "the result is cut to integers",
        "{} has lost its fractions. Octave's numbers are doubles unless told otherwise, but a NumPy integer array "
        "cuts whatever is stored in it. Look at dtypes, and for // or int().",
        "integer-arrays",
    ),
    "single-precision": Entry(
        "the result is right to 7 digits only",
        "{} is right to about 7 digits only. Octave works in doubles throughout, so look for float32, single or "
        "rounding.",
        "single-precision",
    ),
    "sign": Entry(
        "the result has the opposite sign",
        "{} has Octave's numbers with the opposite sign. Look at each subtraction and minus.",
    ),
    "constant-factor": Entry(
        "the result is a constant multiple of Octave's",
        "{} is always {} times Octave's. Check each factor against the original's.",
        "division-and-precedence",
    ),
    "shifted": Entry(
        "the result is shifted by one place",
        "{} has Octave's numbers, shifted by one place. Octave's a:b counts from 1 and includes b; Python's "
        "counts from 0 and stops before it.",
        "indices-and-ranges",
    ),
    "first-element": Entry(
        "only the first element differs",
        "Only the first element of {} differs. Look at where each loop and slice starts or ends, and at whether the "
        "original treats its first element apart.",
        "indices-and-ranges",
    ),
    "wrong-axis": Entry(
        "it is reduced along the other axis, or over everything",
        "{} is reduced {}. Octave's sum, mean, max and the like work down each column, while NumPy's take the "
        "whole array unless given an axis.",
        "the-axis-of-sum-and-mean",
    ),
}

FAULTS = {
    "not-refused": Entry(
        "it answers a call that Octave refuses", "{name} gives an answer to {case}, which Octave refuses ({error})."
    ),
    "differs": Entry("a result differs, and no known mistake explains it", "On {case}, {facts}. {more}"),
    "history-differs": Entry("the history differs, and no known mistake explains it", "On {case}, {facts}. {more}"),
    "own-run": Entry(
        "the function is right, but the program gives it arguments with which it is not",
        "{name} is right for other arrays ({others}), but the program's own call, at {caller}, passes {arguments}. "
        "With those, {facts}.",
        "flat-and-column-vectors",
    ),
    "wrong-data": Entry(
        "the function is right, but the program mixes up or spoils the data that it gives it",
        "{name} is right, but the program's own call gives it the wrong data: {how}. Look at how the file is read, "
        "and its columns taken apart.",
        "indices-and-ranges",
    ),
    "results-swapped": Entry(
        "the function is right, but the program takes two of its results for each other",
        "{name} computes Octave's numbers, but {how}. Results are handed over by their order, and not by their names.",
        "several-outputs",
    ),
    "raised": Entry("the function stops with an error", "{name} failed on {case}.{trace}"),
    "timeout": Entry(
        "the function never returns",
        "{name} did not return in time on {case}. Look for a loop whose condition never changes.",
    ),
    "memory": Entry(
        "the function runs out of memory",
        "{name} needed more than {megabytes} MB on {case}. Look for a list or an array that grows without end.",
    ),
    "syntax-error": Entry("the function cannot be read", "{name}, or a part that it needs, cannot be read ({error})."),
    "hidden-case": Entry(
        "it fails on a hidden case",
        "{name} gives the right {outputs} in every visible case, but not in every hidden one. Look for what it takes "
        "for granted: a size, a constant, a sign, or that there are no ties.",
    ),
    "needs-python": Entry(
        "it is in Octave, and the exercise asks for Python",
        "This exercise is to be done in Python, and only .m files were handed in.",
    ),
    "unfinished": Entry("a function is still blank, or not written yet", "{}"),
    "function-missing": Entry("one of the functions is not there", "There is no function like {name}."),
    "output-missing": Entry(
        "an output is not returned",
        "{name} does not return {outputs}. Python returns only what a return statement lists.",
        "several-outputs",
    ),
}
