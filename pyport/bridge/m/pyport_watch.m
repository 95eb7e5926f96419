function stop = pyport_watch(event, k, extra)
% Report what a script computes, from the conditions of breakpoints, which are always false.
% pyport/scripts/recording.py makes the plan and reads the reports.
%   'start'   k has a row for each statement, {line, names, may set others}; extra is {functions, limits}
%   'at'      top-level statement k is about to run; past the last one, the script is over
%   'enter', 'leave'   function k has been called, or is about to return

persistent steps functions limits current known pending unanswered shared busy
stop = false;
if strcmp(event, 'start')
    steps = cell2struct(reshape(k, [], 3), {'line', 'names', 'anything'}, 2);
    fields = {'name', 'first', 'exits', 'inputs', 'outputs', 'seen', 'looks', 'fresh', 'large', 'asked', 'armed'};
    functions = cell2struct([reshape(extra{1}, [], 5), repmat({{}, 0, 0, 0, 0, false}, rows(extra{1}), 1)], fields, 2);
    [limits, current, known, pending, unanswered, shared, busy] = deal(extra{2}, 0, {}, {}, {}, {}, false);
    return
end
if busy || (strcmp(event, 'at') && k <= current)
    return
end

busy = true;
try  % an error in a condition would open the debugger's prompt
    if strcmp(event, 'at')
        ran = steps(max(current, 1):k - 1);
        present = evalin('caller', 'who');
        names = unique([{}, ran.names, present(~ismember(present, known))']);
        if any([ran.anything])
            names = present';
        end
        [known, current, described] = deal(present, k, {});
        for name = names(ismember(names, present) & ~strncmp(names, 'pyport_', 7))
            described = [described, numbers_in(name{1}, evalin('caller', [name{1} ';']), limits, 0)];
        end
        unanswered = [unanswered, pending(~cellfun('isempty', pending))];
        pending = {};
        fflush(stdout);
        pyport_reply(sprintf('{"at":%d,"values":[%s]}', k, strjoin(described, ',')));
        for f = 1:numel(functions)
            [functions(f).looks, functions(f).fresh] = deal(0);
            functions(f) = armed(functions(f), f, k <= numel(steps) && numel(functions(f).seen) < limits.calls);
        end
        if k <= numel(steps)
            dbclear('pyport_original', num2str(steps(k).line));
        else
            for call = unanswered  % whose return no breakpoint saw
                began = tic();
                reply = pyport_try(str2func(functions(call{1}.function).name), max(call{1}.asked, 1), call{1}.inputs);
                report(setfield(call{1}, 'began', began), ['"reply":' reply]);
            end
        end
    else
        depth = numel(dbstack());
        f = functions(k);
        call = [];
        if depth <= numel(pending)
            call = pending{depth};
            pending{depth} = [];
        end
        if strcmp(event, 'leave') && ~isempty(call) && call.function == k
            outputs = {};
            for name = f.outputs
                if evalin('caller', ['exist("' name{1} '", "var")']) ~= 1
                    break
                end
                outputs{end + 1} = evalin('caller', [name{1} ';']);
            end
            [packed, shared] = packed_list(outputs, shared, limits);
            report(call, ['"outputs":' packed]);
        elseif ~isempty(call)
            unanswered{end + 1} = call;
        end
        if strcmp(event, 'enter')
            f.looks += 1;
            inputs = f.inputs(1:evalin('caller', 'nargin'));
            for n = 1:numel(inputs)
                inputs{n} = evalin('caller', [inputs{n} ';']);
            end
            large = sizeof(inputs) > 8 * limits.shared;
            if f.fresh < limits.fresh && numel(f.seen) < limits.calls && f.large + large <= limits.large
                [packed, shared] = packed_list(inputs, shared, limits);
                asked = evalin('caller', 'nargout');
                if asked > f.asked || ~any(strcmp(packed, f.seen))
                    [f.seen{end + 1}, f.fresh, f.large] = deal(packed, f.fresh + 1, f.large + large);
                    f.asked = max(f.asked, asked);
                    pending{depth} = struct('function', k, 'step', current, 'asked', asked, 'packed', packed, ...
                                            'inputs', {inputs}, 'began', tic());
                end
            end
        end
        % Breakpoints cost time, so a function that is called all the time is soon left alone.
        waits = any(cellfun(@(each) ~isempty(each) && each.function == k, pending)) && ~isempty(f.exits);
        functions(k) = armed(f, k, f.looks < limits.looks && (waits || f.fresh < limits.fresh));
    end
end
busy = false;

end

function f = armed(f, k, wanted)
if wanted && ~f.armed
    for line = f.exits
        try, at = dbstop('in', f.name, 'at', num2str(line), 'if', sprintf('pyport_watch("leave", %d)', k)); end
    end
    try, at = dbstop('in', f.name, 'at', num2str(f.first), 'if', sprintf('pyport_watch("enter", %d)', k)); end
elseif f.armed && ~wanted
    for line = [f.first, f.exits]
        try, dbclear(f.name, num2str(line)); end
    end
end
f.armed = wanted;
end

function report(call, outputs)
pyport_reply(sprintf('{"call":%d,"step":%d,"asked":%d,"seconds":%g,"arguments":%s,%s}', call.function, call.step, ...
                     call.asked, toc(call.began), call.packed, outputs));
end

function [text, shared] = packed_list(values, shared, limits)
% A large matrix is sent once, in pieces, and is known by its number from then on.
for n = 1:numel(values)
    value = values{n};
    is_plain = (isnumeric(value) || islogical(value)) && ~issparse(value);
    if sizeof(value) <= 8 * limits.shared
        values{n} = pyport_pack(value);
        continue
    end
    same = @(other) size_equal(other, value) && strcmp(class(other), class(value)) && all(other(:) == value(:));
    number = [];
    if is_plain
        number = find(cellfun(same, shared), 1);
    end
    if isempty(number) && is_plain && sizeof(shared) + sizeof(value) <= limits.bytes
        shared{end + 1} = value;
        number = numel(shared);
        for first = 1:limits.piece:numel(value)
            piece = pyport_pack(value(first:min(first + limits.piece - 1, end)));
            pyport_reply(sprintf('{"shared":%d,"shape":%s,"piece":%s}', number, shape_of(value), piece));
        end
    end
    values{n} = '{"unsupported":"a value that is too large"}';
    if ~isempty(number)
        values{n} = sprintf('{"shared":%d}', number);
    end
end
text = ['[' strjoin(values, ',') ']'];
end

function described = numbers_in(name, value, limits, depth)
% Each array of numbers in a variable, as guest/narrating.py describes them.
described = {};
if (isnumeric(value) || islogical(value)) && ~isempty(value) && (~issparse(value) || numel(value) < 1e7)
    value = full(value);
    shape = shape_of(value);
    if numel(value) > limits.whole
        positions = floor((0:limits.sample - 1)' * (numel(value) - 1) / (limits.sample - 1));
        if ismatrix(value) && rows(value) < columns(value)
            positions = floor(positions / columns(value)) + mod(positions, columns(value)) * rows(value);
        end
        value = [double(value(positions + 1))(:); norm(double(value(:)), 1) / numel(value)];
    end
    described = {sprintf('[%s,%s,%s]', pyport_pack(name), shape, pyport_pack(value))};
elseif isstruct(value) && isscalar(value) && depth < 2
    for field = fieldnames(value)(1:min(end, 50))'
        described = [described, numbers_in([name '.' field{1}], value.(field{1}), limits, depth + 1)];
    end
elseif iscell(value) && numel(value) <= 8 && depth < 2
    for n = 1:numel(value)
        described = [described, numbers_in(sprintf('%s.%d', name, n), value{n}, limits, depth + 1)];
    end
end
end

function text = shape_of(value)
text = ['[' sprintf('%d,', size(value))(1:end - 1) ']'];
end
