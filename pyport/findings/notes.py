"""Notes, which cost no points."""

from pyport.findings.entry import Entry

# How code with Octave's numbers still differs from the original. Each makes a hand-in `equivalent`.
DIFFERENCES = {
    "other-name": Entry("the function has another name", "Octave's {original} is called {name} here."),
    "other-parameters": Entry(
        "it has other parameters, or another order", "{name} takes ({theirs}), where Octave takes ({ours})."
    ),
    "other-form": Entry("the work is done by a method, a script or another function", "{}"),
    "array-convention": Entry(
        "it holds its arrays in other shapes or containers", "{name} expects {words}.", "flat-and-column-vectors"
    ),
    "return-shape": Entry("a result has another shape", "From {name}, {shapes}.", "flat-and-column-vectors"),
    "other-outputs": Entry(
        "it gives its results in another order or place, or gives more",
        "{name} gives {theirs}; Octave gives [{ours}].",
        "several-outputs",
    ),
    "zero-based": Entry("its positions or labels count from 0", "{name} counts {values} from 0; Octave counts from 1."),
    "unrolled-by-rows": Entry(
        "it unrolls matrices along rows, both in and out",
        "{name} unrolls the matrices in {values} along their rows; Octave goes down their columns.",
    ),
    "diagonal-as-vector": Entry(
        "it holds a diagonal matrix as a vector", "{name} holds {values} as a vector; Octave has a diagonal matrix."
    ),
    "free-signs": Entry(
        "its eigenvectors or singular vectors have other signs",
        "Some vectors in {name}'s {values} have the other sign, which eig and svd leave open.",
    ),
    "other-optimiser": Entry(
        "its optimiser stops elsewhere, and does as well",
        "{name}'s {values} is not Octave's to the last digit, but comes from an optimiser that does as well.",
    ),
    "split-function": Entry(
        "one function became two", "Octave's output {output} comes from a second function, {name}."
    ),
    "integer-arrays": Entry(
        "it is right for floats, but not for an array of integers",
        "{name} is right for floats. With the integer array that np.array makes in {case}, {facts}. Begin with "
        "np.asarray(..., dtype=float).",
    ),
    "mutates-input": Entry(
        "it changes an array that it is given",
        "{name} changes the caller's {arguments}. Octave passes a copy, but Python passes the array itself, so a "
        "second call would start from where the first one ended.",
        "passing-by-value",
    ),
    "uses-global": Entry(
        "it reads the program's variables",
        "{name} takes {variables} from the top level. An Octave function cannot see the script's variables.",
    ),
    "keeps-state": Entry(
        "its record goes on growing from call to call",
        "{name} adds to a list that outlasts the call, so a second call's {output} begins with the first one's.",
    ),
    "fixed-size": Entry(
        "it holds only for the sizes that the exercise has",
        "{name} does not hold for {case}, which the exercise allows.",
    ),
    "other-values": Entry(
        "some of the script's variables are held otherwise, or not at all, and its results do not suffer",
        "{}",
    ),
    "stops-early": Entry(
        "it stops early where the cost no longer falls", "{name} stops early on {case}, where Octave goes on."
    ),
}

# These only inform.
REMARKS = {
    "faulty-helper": Entry(
        "a part would be right but for a mistake in another function, and keeps its points",
        "{name} is right in itself: its {parts} differs only through the mistake in {helper}, which is charged once.",
    ),
    "older-python": Entry(
        "it was run as Python 2",
        "It is written for Python 2, and was run as that version would. "
        "There, dividing two integers drops the fraction, so 1 / m is 0.",
    ),
    "older-numpy": Entry(
        "it was run as an older NumPy, SciPy or pandas would",
        "It relies on what an older NumPy, SciPy or pandas allowed, such as a 1-element array for a number, and was "
        "run as it would have been there.",
        "flat-and-column-vectors",
    ),
    "answered-by-port": Entry(
        "its own settings were never recorded, so pyport's port gave the answers",
        "Octave's answers were never recorded for {name}'s own {settings}, so it was compared with pyport's port, "
        "which is tested against Octave.",
    ),
    "varied-input": Entry(
        "the given calls hide the fault, and another shows it",
        "{name} is right for the given calls, but not for {case}",
    ),
    "doubtful-input": Entry(
        "it differs for an input that cannot decide", "{name} differs for {case}. That does not count, as {why}."
    ),
    "never-ran": Entry(
        "some lines of the original never ran",
        "These lines of the original never ran, so their translation is untested: {lines}.",
    ),
    "diverges": Entry(
        "the author's own run diverges",
        "With the program's own settings the cost grows from step to step, as it would in Octave. Try a smaller alpha.",
    ),
    "rows-dropped": Entry(
        "the program uses only part of the data",
        "The program's own run uses {used} of the {rows} examples. If that is not meant, look at whether the first "
        "line of the file is read as a header.",
    ),
    "data-supplied": Entry(
        "the program needs an edited data file, which was not handed in",
        "The program cannot read the exercise's {name} as it is, and has no copy of its own. It was given one {how}.",
    ),
    "stray-call": Entry(
        "one of the program's own calls goes wrong, though another is right",
        "The call of {name} here does not give Octave's numbers, though another call does.",
    ),
    "statement-failed": Entry(
        "a statement outside the scored work fails",
        "This statement failed here ({error}). The work was judged without it.",
    ),
    "original-stopped": Entry(
        "the original script stops before its end",
        "The original stops at {at} ({reason}). Only what came before was compared.",
    ),
    "cases-from": Entry("no call was given, so calls were taken from elsewhere", "The calls were taken from {}."),
    "earlier-attempt": Entry("a later upload replaces some files", "A later upload replaces {files}."),
}
