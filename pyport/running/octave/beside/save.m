function save(varargin)
% Save to a file that this run can load again, whatever path is given for it.

position = find(~strncmp(varargin, '-', 1), 1);
varargin{position} = pyport_file(varargin{position}, true);
if position == numel(varargin)
    names = evalin('caller', 'builtin("who")')';
    varargin = [varargin, names(~strncmp(names, 'pyport_', 7))];
end
evalin('caller', ['builtin("save"' sprintf(', ''%s''', varargin{:}) ');']);

end
