"""An edited function as one file, with its helpers as subfunctions, so that nothing else of the hand-in changes."""

from pyport.bridge import statements
from pyport.handin.code import Code, Definition
from pyport.running.model import Call

_FRONT = """function varargout = {name}(varargin)
pyport_in_time({seconds});
varargout = cell(1, nargout);
evalc('[varargout{{:}}] = {function}(varargin{{:}});');
end
function pyport_in_time(seconds)
persistent deadline;
if nargin, deadline = cputime() + seconds; elseif cputime() > deadline, error('pyport:late', 'out of time'); end
end
"""


def file_text(call: Call, code: Code, name: str) -> str:
    definition = call.scene.definition
    edited = {patch.place: patch.text for patch in call.patches}
    blocks = code.with_helpers(definition, code.programs[call.scene.program])
    texts = {
        block.name: edited.get(block.place) or "\n".join(code.excerpt(block).lines)
        for block in reversed(blocks)
        if isinstance(block, Definition)
    }
    front = _FRONT.format(name=name, seconds=call.seconds, function=definition.name)
    return front + "\n".join(map(_as_subfunction, texts.values()))


def _as_subfunction(text: str) -> str:
    """With an end, and a look at the time on each pass of a while loop."""
    nodes = statements.parse(text)
    if not (nodes and isinstance(nodes[0], statements.Block) and nodes[0].keyword == "function"):
        return ""
    loops = [node for node in statements.walk(nodes) if isinstance(node, statements.Block) and node.is_loop]
    for end in sorted((loop.head.end for loop in loops if loop.keyword in ("while", "do")), reverse=True):
        text = f"{text[:end]}, pyport_in_time();{text[end:]}"
    return text if nodes[0].closer else text + "\nend"
