function [path, stem] = pyport_file(given, for_writing)
% The path to use for a file that a hand-in names. A table that nobody has is guessed to be the exercise's.

global pyport_state;
[path, name] = pyport_offered(given);
stem = regexprep(name, '\.[^.]*$', '');
if for_writing
    path = sprintf('pyport_%s_%s', pyport_state.name, regexprep(lower(name), '[^\w.]', '_'));
    if ~any(strcmp(pyport_state.file_paths, path))
        pyport_state.file_names{end + 1} = lower(name);
        pyport_state.file_paths{end + 1} = path;
    end
elseif isempty(path)
    if isempty(pyport_state.main_path) || isempty(regexpi(name, '\.(txt|csv|dat)$', 'once'))
        error('pyport:blocked', '''%s'' cannot be found', name);
    end
    path = pyport_state.main_path;
    pyport_event('guessed', ',"name":%s', pyport_pack(name));
end

end
