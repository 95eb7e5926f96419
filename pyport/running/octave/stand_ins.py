"""What a hand-in gets in place of the functions that draw, ask, wait, leave, or look for files."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from pyport.bridge import protocol

_IDLE = """addpath annotation area axes barh beep caxis cd chdir clabel contour3 daspect datetick diary display ezplot
fill fplot get graphics_toolkit histogram meshc patch pbaspect pie pkg plotyy polar quiver rectangle refresh rmpath
rotate3d savefig scatter3 sgtitle shading shg stairs stem subtitle surfc uiwait waitbar waitfor xline xticks yline
yticks zlim"""
_ASKING = "input inputdlg menu yes_or_no"
_BLOCKED = "dos system uigetfile unix urlread urlwrite webread websave"
_READING = "csvread dlmread fileread importdata textread"
_WRITING = "csvwrite dlmwrite"
_BODIES = {
    **dict.fromkeys(_IDLE.split(), "varargout = cell(1, nargout);"),
    **dict.fromkeys(_ASKING.split(), "varargout = cell(1, nargout); if nargout, pyport_event('asked'); end"),
    **dict.fromkeys(_BLOCKED.split(), "error('pyport:blocked', '''NAME'' cannot be used here');"),
    **dict.fromkeys(_READING.split(), "[varargout{1:max(nargout, 1)}] = pyport_with_file('NAME', false, varargin{:});"),
    **dict.fromkeys(_WRITING.split(), "pyport_with_file('NAME', true, varargin{:});"),
    **dict.fromkeys(("exit", "quit"), "pyport_stop();"),
    **dict.fromkeys(("run", "source"), "[~, name] = fileparts(varargin{1}); evalin('caller', [name ';']);"),
    **dict.fromkeys(
        ("clear", "clearvars"), "evalin('caller', pyport_clearing(evalin('caller', 'builtin(\"who\")'), varargin));"
    ),
    "disp": "if nargout, varargout = {builtin('disp', varargin{:})}; end",
}
_FOLDER = Path(__file__).with_name("beside")


@cache
def _written_out() -> dict[str, str]:
    return {file.stem: file.read_text() for file in _FOLDER.glob("*.m")}


def stand_ins(names: Iterable[str]) -> dict[str, str]:
    """The source of a stand-in for each of these names that has one."""
    found = {}
    for name in sorted(names):
        if name in _BODIES:
            found[name] = f"function varargout = {name}(varargin)\n{_BODIES[name].replace('NAME', name)}\nend\n"
        elif source := _written_out().get(name) or protocol.SILENT.get(name):
            found[name] = source
    return found


def draws(name: str) -> bool:
    """Whether a function of Octave's only acts on a figure, the screen or the session."""
    return name in protocol.SILENT or name in _IDLE.split()


def headless(names: Iterable[str]) -> dict[str, str]:
    """For an original, whose printing and files stay real: the stand-ins that draw, ask, clear, leave or run."""
    others = (*_ASKING.split(), "clear", "clearvars", "exit", "quit", "run", "source")
    found = stand_ins(name for name in names if (draws(name) or name in others) and name != "display")
    bodies = {
        "pyport_event": "",
        "pyport_stop": "error('pyport:exit', 'exit');",
        "hist": "if nargout, [varargout{1:nargout}] = feval(getappdata(0, 'pyport_hist'), varargin{:}); end",
        "pkg": "try, feval(getappdata(0, 'pyport_pkg'), varargin{:}); end",
    }
    found |= {name: f"function varargout = {name}(varargin)\n{body}\nend\n" for name, body in bodies.items()}
    return found | {"pyport_clearing": _FOLDER.with_name("helpers").joinpath("pyport_clearing.m").read_text()}


KEEP_REAL = "setappdata(0, 'pyport_hist', @hist); setappdata(0, 'pyport_pkg', @pkg);"  # before `headless` hides them
