"""A hand-in's data, under whatever path it asks for it."""

from __future__ import annotations

import builtins
import io
import os
import re
import sys

import numpy as np

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_open, _exists = builtins.open, os.path.exists
_TABLES = (".txt", ".csv", ".dat", ".data")


class _Offer:
    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}  # by lower-case name
        self.main: str | None = None
        self.on_guess: Callable[[str], None] = print
        self.folder = ""


OFFER = _Offer()


def main_name() -> str:
    return OFFER.main or ""


def _offered_name(text: str, guess: bool) -> str | None:
    name = re.split(r"[/\\]", text.split("?")[0])[-1].lower()
    stem, suffix = os.path.splitext(name)
    if name in OFFER.files:
        return name
    if not (guess and suffix in _TABLES):
        return None
    twin = next((stem + other for other in _TABLES if stem + other in OFFER.files), None)
    if twin is None and OFFER.main:
        OFFER.on_guess(name)
    return twin or OFFER.main


def _found(path: Any, guess: bool) -> Any:
    """Where the file that the author meant is, here."""
    text = os.fspath(path) if isinstance(path, os.PathLike) else path
    name = _offered_name(text, guess) if isinstance(text, str) and not _exists(text) else None
    if name is None:
        return path
    target = os.path.join(OFFER.folder, "data-" + name)
    if _exists(target):  # to overwrite it would make some file systems flush it to the disk first
        os.unlink(target)
    with _open(target, "wb") as file:
        file.write(OFFER.files[name])
    return target


class Uploads(dict):  # type: ignore[type-arg]
    """What Colab's files.upload() gives."""

    def __init__(self, *_: Any, **__: Any) -> None:
        super().__init__({name: self[name] for name in [OFFER.main] if name})

    def __missing__(self, name: str) -> bytes:
        return bytes(OFFER.files[_offered_name(name, True) or name])


class CommandLine(list):  # type: ignore[type-arg]
    """A program that asks for a first argument is given the data."""

    def __getitem__(self, index: Any) -> Any:
        return main_name() if index == 1 == len(self) and OFFER.main else super().__getitem__(index)


def offer_as_argument(argparse: Any) -> None:
    """The same for the arguments that a parser insists on, unless they are numbers."""
    add_argument = argparse.ArgumentParser.add_argument

    def optional(parser: Any, *flags: str, **options: Any) -> Any:
        is_positional = bool(flags) and not flags[0].startswith("-") and "nargs" not in options
        if (is_positional or options.get("required")) and options.get("type") in (None, str) and OFFER.main:
            options.update({"nargs": "?"} if is_positional else {"required": False}, default=OFFER.main)
        return add_argument(parser, *flags, **options)

    argparse.ArgumentParser.add_argument = optional


def _asked_by_the_hand_in(frame: Any) -> bool:
    """A library may look for a file of its own that happens to have the same name."""
    while frame.f_globals.get("__name__", "").split(".")[0] in ("pathlib", "codecs", __package__):
        frame = frame.f_back
    return bool(frame.f_code.co_filename.startswith("<hand-in"))


def _redirected(function: Callable[..., Any], guess: bool) -> Callable[..., Any]:
    def redirected(*arguments: Any, **keywords: Any) -> Any:
        mode = arguments[1] if len(arguments) > 1 else keywords.get("mode", "r")
        if (function is _open and "r" not in mode) or not _asked_by_the_hand_in(sys._getframe(1)):
            return function(*arguments, **keywords)
        for key in ("file", "fname", "file_name", "filepath_or_buffer"):
            if key in keywords:
                keywords[key] = _found(keywords[key], guess)
        return function(*[_found(path, guess) for path in arguments[:1]], *arguments[1:], **keywords)

    redirected.original = function  # type: ignore[attr-defined]
    return redirected


def redirect(module: Any, *names: str, guess: bool = True) -> None:
    for name in names:
        if hasattr(module, name) and not hasattr(getattr(module, name), "original"):
            setattr(module, name, _redirected(getattr(module, name), guess))


def install() -> None:
    OFFER.folder = os.getcwd()
    redirect(np, "loadtxt", "genfromtxt", "load", "fromfile")
    redirect(io, "open")
    redirect(builtins, "open")
    redirect(os.path, "exists", "isfile", guess=False)
    vars(os)["chdir"] = lambda *_: None
