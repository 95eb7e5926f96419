"""What can be amiss at the top level of a port, where the original is a script."""

from pyport.findings.entry import Entry

OF_PROGRAMS = {
    "value-differs": Entry(
        "a variable differs from the script's, though all that it is computed from agrees",
        "Beside {at}: {facts}.{more}",
    ),
    "print-differs": Entry(
        "a printed number differs from the script's", 'This prints "{ours}", where {at} prints "{theirs}".{more}'
    ),
    "program-fails": Entry(
        "a statement fails, and results of the script are missing for that",
        "This statement fails ({error}), so the port never has {names}.",
    ),
    "results-missing": Entry(
        "the port lacks some of the script's results",
        "Nothing that the port computes or prints equals {names}. It leaves that out, or gets another value under "
        "another name.",
    ),
}
