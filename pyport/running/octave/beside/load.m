function varargout = load(varargin)
% Load a file that is on offer, whatever path is given for it.

position = find(~strncmp(varargin, '-', 1), 1);
[varargin{position}, stem] = pyport_file(varargin{position}, false);
value = builtin('load', varargin{:});
if nargout
    varargout = {value};
elseif isstruct(value)
    for name = fieldnames(value)'
        assignin('caller', name{1}, value.(name{1}));
    end
else
    assignin('caller', regexprep(stem, {'\W', '^(\d)'}, {'_', 'X$1'}), value);
end

end
