function kind = exist(name, varargin)
% A file that is on offer exists, whatever path is given for it.

kind = evalin('caller', ['builtin("exist"' sprintf(', "%s"', undo_string_escapes(name), varargin{:}) ')']);
if ~kind && any(name == '.') && ~isempty(pyport_offered(name))
    kind = 2;
end

end
