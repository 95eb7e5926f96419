function pyport_dial(names)
% Until the target loop begins, turn the dials in these variables of the caller, and in their fields.

global pyport_state;
if pyport_state.aim.reached
    return;
end
for name = names
    if evalin('caller', ['builtin("exist", "' name{1} '", "var")'])
        assignin('caller', name{1}, turned(name{1}, evalin('caller', name{1}), pyport_state.aim.dials));
    end
end

end

function value = turned(name, value, dials)
if isstruct(value) && isscalar(value)
    for [field, field_name] = value
        value.(field_name) = turned(field_name, field, dials);
    end
elseif isnumeric(value)
    for dial = dials(strcmp(dials(:, 1), name), :)'
        [~, old, new] = dial{:};
        if isequaln(value(:), old(:))
            if isvector(new) && numel(new) == numel(value)
                new = reshape(new, size(value));
            end
            value = new;
            return;
        end
    end
end
end
