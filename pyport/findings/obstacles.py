"""Why a hand-in is `unchecked`, and what would help. Beside a verdict, the same code is only a note."""

from pyport.findings.entry import Entry

_ELSEWHERE = "To run it in the course's own environment, pass --python PATH."
_AGAIN = "Ask for the hand-in again."
_READ = "A person must read the code."

OBSTACLES = {
    "missing-package": Entry(
        "it needs a package that is not installed",
        "It needs {name}, which is neither installed nor handed in.",
        step=f"Give the folder that holds both it and the file, or install the package. {_ELSEWHERE}",
    ),
    "older-library": Entry(
        "it needs a part of an older Python or library that is not imitated",
        "It needs an older Python or library ({error}).",
        step=_ELSEWHERE,
    ),
    "missing-file": Entry(
        "it needs a file that is not there",
        "It needs {name}, which was not given.",
        step="Check the folder that holds all its files, or ask for the file.",
    ),
    "too-slow": Entry(
        "it is right on short cases, but too slow for the long one",
        "{name} is right on short cases, but too slow for the long one.",
        step="Raise --timeout.",
    ),
    "hidden-unchecked": Entry(
        "the hidden cases could not be put to it",
        "{name} is right in the visible cases, but the hidden ones could not be run to their end.",
        step="`pyport check --show-hidden` says why; do not pass its output on.",
    ),
    "slow-loop": Entry(
        "it ran out of time in a loop that does end",
        "{name} ran out of time, but its loops have an end, so it may only be slow.",
        step="Raise --timeout, or give a smaller case.",
    ),
    "optimiser-differs": Entry(
        "its optimiser ends elsewhere, and nothing shows whether that is a mistake",
        "{name}'s {outputs} is not Octave's, but comes from an optimiser, whose way of stopping could explain that.",
        step="Run both optimisers on to the end, or give a case with one clear optimum.",
    ),
    "no-octave": Entry("it is in Octave, and there is none here", "{}", step="Check it again once there is one."),
    "octave-unconfined": Entry(
        "it is in Octave, which the WebAssembly sandbox cannot confine",
        "It is in Octave, which the WebAssembly sandbox cannot confine, so it was not run.",
        step="Check it on Linux, or read it and pass --sandbox wasm --trust, which runs only Octave unconfined.",
    ),
    "no-code": Entry("it holds no code", "{}", step=_AGAIN),
    "unreadable": Entry("a file cannot be read", "{file} cannot be read: {why}.", step=_AGAIN),
    "refused": Entry("it is past a limit, or reaches outside itself", "{}", step=_AGAIN),
    "no-functions": Entry(
        "nothing in it does the exercise's work",
        "Nothing like {wanted} was found, as a function, a method or a loop.{more}",
        step=_READ,
    ),
    "unknown-interface": Entry("the work may be there, in a form that was not understood", "{}", step=_READ),
    "rival-definitions": Entry("the same function is there more than once", "{}", step="Check one file at a time."),
    "top-level-failed": Entry(
        "a statement that the work depends on fails",
        "A statement that {name} depends on did not run to its end ({error}).",
        step=_READ,
    ),
    "blocked": Entry(
        "it needs a file or a service that confinement denies",
        "It needs a file or a service that it cannot have while it is checked ({error}).",
        step=_READ,
    ),
    "far-from-optimum": Entry(
        "a result that rests on an optimiser is far from the script's",
        "The port is more than 5% from the script in {name}. That may come from its optimiser, or from a mistake.",
        step=_READ,
    ),
    "nothing-compared": Entry(
        "nothing that the script computes could be compared",
        "{}",
        step="Compare one function at a time, with --call.",
    ),
    "imports-reference": Entry(
        "it hands in the reference itself", "{}, so it has no work of its own to check.", step=_READ
    ),
    "interrupted": Entry(
        "the machine stopped its run",
        "Its process was killed or paused from outside, or the disk was full, so nothing is known of it.",
        step="See that the disk for temporary files has room, and run the check again.",
    ),
    "internal-error": Entry(
        "pyport itself failed",
        "pyport itself failed on this hand-in ({error}).",
        step="Read the code, and report the fault with what --explain prints.",
    ),
}
