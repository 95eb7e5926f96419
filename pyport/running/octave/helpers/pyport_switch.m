function pyport_switch(name)
% Put away the globals and scenes of the present run, and take out those of another.

global pyport_state pyport_runs;
if isstruct(pyport_state)
    if strcmp(pyport_state.name, name)
        return;
    end
    pyport_state.globals = pyport_globals();
    pyport_runs.(pyport_state.name) = pyport_state;
end
builtin('clear', '-global', '-exclusive', 'pyport_*');
if isfield(pyport_runs, name)
    pyport_state = pyport_runs.(name);
    pyport_globals(pyport_state.globals);
end

end
