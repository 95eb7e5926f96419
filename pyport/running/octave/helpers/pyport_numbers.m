function [text, room] = pyport_numbers(path, value, room)
% The arrays in a value and in its fields, each as ",[[path], array]" in JSON. Very large ones are left out.

if nargin < 3
    room = 2e6;
end
text = '';
if (isnumeric(value) || islogical(value)) && ~issparse(value) && numel(value) <= min(1e5, room)
    text = [',[[' path '],' pyport_pack(value) ']'];
    room -= numel(value) + 1000;
elseif isstruct(value) && isscalar(value) && sum(path == ',') < 4
    for [field, name] = value
        if isvarname(name)
            [more, room] = pyport_numbers([path ',"' name '"'], field, room);
            text = [text more];
        end
    end
end

end
