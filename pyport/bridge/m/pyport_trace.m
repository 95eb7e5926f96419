function [answer, numbers] = pyport_trace(k, described, limits)
% Record what each line of a program produces. pyport/tracing/log.py describes the record.
%   pyport_trace('start', described, limits) takes the plan, one row for each line.
%   pyport_trace(k) is the condition of the breakpoint on line k of the plan. It is always false.
%   [entries, numbers] = pyport_trace('end') gives the record.

persistent plan bounds visits spent pending tags values count room busy
answer = false;
if ischar(k)
    if strcmp(k, 'start')
        fields = {'file', 'line', 'kind', 'owner', 'loop', 'opens', 'last', 'before', 'sets'};
        plan = cell2struct(reshape(described, [], 9), fields, 2);
        bounds = limits;
        visits = zeros(1, numel(plan));
        spent = visits;
        pending = zeros(1, 300);  % at each depth, the line whose results have not been looked at yet
        tags = zeros(0, 3);
        values = {};
        count = 0;
        room = bounds.numbers;
        busy = false;
    else
        [answer, numbers] = packed(tags(1:count, :), values(1:count));
    end
    return
end
if busy
    return
end

busy = true;
try  % an error in a condition would open the debugger's prompt
    here = plan(k);
    depth = numel(dbstack());
    previous = pending(depth);
    pending(depth:end) = 0;
    % Each row: a line, and whether to look after it (-1), before it (1) or only to note it (0).
    todo = zeros(0, 2);
    if previous == 0 || plan(previous).owner ~= here.owner
        todo = [here.owner, 0; here.owner, 1];
    elseif previous > k || k > plan(previous).last
        todo = [previous, -1];
    end
    again = previous > k && previous <= here.last && strcmp(here.kind, 'while');
    if here.opens && ~again
        todo = [todo; here.opens, 0; here.opens, 1];
    end
    visits(k) += 1;
    spent(k) += 1;
    silenced = [];
    if count > bounds.values || room < 0
        silenced = 1:numel(plan);
        todo = [k, 0];
    elseif spent(k) > bounds.visits
        % The rest of the loop runs unseen. What it set is looked at when it has ended.
        region = max(here.loop, here.owner);
        if strcmp(here.kind, 'while')
            region = k;
        end
        silenced = region + strcmp(plan(region).kind, 'for'):plan(region).last;
        todo = [todo(todo(:, 2) < 0, :); k, 0];
        pending(depth) = region * (region ~= here.owner);
    else
        todo(end + 1, :) = [k, 0];
        returning = strcmp(here.kind, 'return');
        if returning || visits(k) <= bounds.close_looks
            todo(end + 1, :) = [k, 1];
        end
        pending(depth) = k * ~returning;
    end

    for task = todo'
        if task(2) == 0
            count += 1;
            tags(count, :) = [task(1), depth, 0];
            values{count} = [];
            continue
        elseif task(2) > 0
            looks = plan(task(1)).before;
        else
            looks = plan(task(1)).sets;
        end
        for slot = 1:numel(looks)
            try
                value = evalin('caller', [looks{slot} ';']);
            catch
                continue
            end
            if isnumeric(value) || islogical(value)
                cost = numel(value);
                if cost > bounds.largest
                    cost /= 100;
                    value = {size(value), sums(value)};
                end
                room -= cost;
                if task(2) < 0 && plan(task(1)).last == 0
                    spent(task(1)) += cost / bounds.visit_numbers;
                end
                count += 1;
                tags(count, :) = [task(1), depth, task(2) * slot];
                values{count} = value;
            end
        end
    end
    if ~isempty(silenced)
        values{find(tags(1:count, 3) == 0, 1, 'last')} = 1;  % marks the stop at which sight was lost
        for each = plan(silenced(~strcmp({plan(silenced).kind}, 'pass')))'
            evalin('caller', sprintf('dbclear(''%s'', ''%d'');', each.file, each.line), '');
        end
    end
end
busy = false;

end

function result = sums(value)
sizes = abs(double(value(:)));
result = full([sum(sizes); sum(sizes .^ 2); max(sizes); min(sizes)]);
end

function [entries, numbers] = packed(tags, values)
entries = [tags(:, 1) - 1, tags(:, 2:3), zeros(rows(tags), 4)];
for k = find(tags(:, 3) ~= 0 | ~cellfun('isempty', values(:)))'
    value = values{k};
    if iscell(value)
        [shape, value] = value{:};
    else
        shape = size(value);
        value = permute(reshape(full(double(value)), shape(1), shape(2), prod(shape(3:end))), [3, 2, 1]);
    end
    values{k} = value(:);
    entries(k, 4:7) = [numel(value), shape(1), shape(2), prod(shape(3:end))];
end
numbers = vertcat(zeros(0, 1), values{:});
end
