function pyport_keep(kind, number, names, scene)
% Keep a scene, so that it can be called later, and report its numbers.

global pyport_state;
definition = sprintf('%s%d', kind, number);
count = 1;
if isfield(pyport_state.counts, definition)
    count += pyport_state.counts.(definition);
end
if count > 32
    return;
end
pyport_state.counts.(definition) = count;
key = sprintf('%s_%d', definition, count);
pyport_state.scenes.(key) = scene;

named = struct();
for k = 1:min(numel(names), numel(scene.inputs))
    if ~strcmp(names{k}, 'varargin')
        named.(names{k}) = scene.inputs{k};
    end
end
values = [pyport_numbers('"argument"', named), pyport_numbers('"global"', scene.globals)];
pyport_event(kind, ',"number":%d,"key":"%s","values":[%s]', number, key, values(2:end));

end
