"""The process that holds oct2py.

Importing oct2py starts Octave in the working directory, changes the environment, reads standard input and
deletes a file on exit. In a process of its own, in a private folder, none of that reaches the user.
"""

import os
import pickle
import sys


def main() -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)

    import oct2py

    octave = oct2py.octave
    octave.settings.convert_to_float = False
    reply = octave.feval("getpid", nout=1)
    while True:
        pickle.dump(reply, replies)
        replies.flush()
        try:
            function, nout, arguments = pickle.load(requests)
        except EOFError:
            sys.exit()
        reply = octave.feval(function, *arguments, nout=nout, verbose=False)


if __name__ == "__main__":
    main()
