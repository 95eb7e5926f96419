function pyport_call(f, nout, own, given, changed)
% Call a scene, `own`, with the values in `given`, of whose globals only those named in `changed` are set.
% Report the outputs, and the globals that the call changed.

settings = struct();
for name = changed(isfield(given.globals, changed))(:)'
    settings.(name{1}) = given.globals.(name{1});
end
if isfield(own, 'handle')
    f = recaptured(f, own.globals, settings);
end
before = pyport_globals(settings);
reply = pyport_try(f, nout, given.inputs);
left = struct();
for [value, name] = pyport_globals()
    if ~isfield(before, name) || ~isequaln(before.(name), value)
        left.(name) = value;
    end
end
packed = '{"struct":[]}';
if numfields(left)
    packed = pyport_pack(left);
end
pyport_reply(['{"reply":' reply ',"left":' packed '}']);

end

function f = recaptured(f, old, new)
% An anonymous function that has the new values where it had captured the old.
[f, variables] = pyport_unwrapped(f);
for [value, name] = variables
    if isfield(new, name) && isfield(old, name) && isequaln(value, old.(name))
        variables.(name) = new.(name);
    elseif is_function_handle(value)
        variables.(name) = recaptured(value, old, new);
    end
end
if numfields(variables) && numfields(new)
    f = pyport_closure(func2str(f), variables);
end
end
