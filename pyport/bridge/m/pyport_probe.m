function varargout = pyport_probe(action, varargin)
% Run the original with a few of Octave's functions watched or changed, to learn what its numbers mean.
% pyport/exercise/probing.py puts stand-ins in their place, which come here.
%   pyport_probe('run', f, nout, args, mode) gives the outputs of f in a cell, and what was seen of it.
%   With other outputs after the mode, it gives the objectives at those instead.

persistent mode = '';
persistent matrices decompositions optima
switch action
    case 'run'
        [f, nout, args, mode] = varargin{1:4};
        [matrices, decompositions, optima] = deal({}, 0, {});
        outputs = cell(1, nout);
        given = cellfun(@(value) nudged(value, mode), args, 'UniformOutput', false);
        unwind_protect
            [outputs{:}] = f(given{:});
        unwind_protect_cleanup
            mode = '';
        end
        if numel(varargin) > 4
            varargout = {objectives(optima, outputs, varargin{5}), []};
        else
            varargout = {outputs, {blocks(matrices, args), decompositions}};
        end
    case 'limit'
        [limit, own_mode, step] = varargin{:};
        if strcmp(mode, own_mode) && isfloat(limit)
            limit += step * eps(limit);
        end
        varargout = {limit};
    case 'reshape'
        varargout = {reshape(varargin{:})};
        if strcmp(mode, 'plain') && numel(matrices) < 32 && isvector(varargin{1}) && ismatrix(varargout{1})
            matrices(end + 1) = varargout;
        end
    case {'eig', 'svd'}
        [varargout{1:max(nargout, 1)}] = feval(action, varargin{:});
        decompositions += 1;
        if nargout > 1 && any(strcmp(mode, {'flipped', 'first flipped'}))
            for k = 1:2:nargout
                last = merge(strcmp(mode, 'flipped'), columns(varargout{k}), 1);
                varargout{k}(:, 1:last) *= -1;
            end
        end
    case 'optimise'
        [name, optimiser, args] = varargin{:};
        [varargout{1:max(nargout, 1)}] = optimised(name, optimiser, args, mode);
        if strcmp(mode, 'plain') && any(strcmp(name, {'fminunc', 'fminsearch', 'fmincg'}))
            optima(end + 1, :) = {args{1:2}, varargout{1}};
        end
end

end

function value = nudged(value, mode)
% By a few hundred units in the last place. Whole numbers may be counts, and are left unless the mode says otherwise.
direction = strncmp(mode, 'up', 2) - strcmp(mode, 'down');
if direction && isa(value, 'double') && (any(value(:) ~= round(value(:))) || (strcmp(mode, 'up all') && ~isscalar(value)))
    value .*= 1 + direction * 4e-14 * (1.5 + sin(1e3 * abs(value)));  % equal elements stay equal
end
end

function varargout = optimised(name, optimiser, args, mode)
is_rival = any(strcmp(mode, {'further', 'elsewhere'}));
has_start = ~any(strcmp(name, {'fminbnd', 'fzero'}));
if is_rival && ~strcmp(name, 'sqp')
    at = 3 + strcmp(name, 'fminbnd');
    if numel(args) < at || ~isstruct(args{at})
        args{at} = struct();
    end
    [args{at}.TolX, args{at}.TolFun, args{at}.MaxIter] = deal(1e-12, 1e-14, 200);
end
if has_start && strcmp(mode, 'elsewhere')
    args{2}(:) += 0.3 * cos(1:numel(args{2}))';
end
for pass = 1:1 + (is_rival && has_start)
    [varargout{1:nargout}] = optimiser(args{:});
    args{2} = varargout{1};
end
if strcmp(mode, 'moved')
    for k = 1:min(nargout, 2)
        varargout{k} += 1e-3 * (abs(varargout{k}) + 1e-3);
    end
end
end

function found = blocks(matrices, args)
% A row for each matrix that is a stretch of an argument: that argument, the offset, and its size.
found = zeros(0, 4);
for k = find(cellfun(@(value) isnumeric(value) && isvector(value), args))
    vector = args{k}(:);
    free = true(size(vector));
    for each = matrices(cellfun(@(value) isnumeric(value) && ~isempty(value), matrices))
        part = each{1}(:);
        for start = find(free & vector == part(1), 20)'
            span = start:start + numel(part) - 1;
            if span(end) <= numel(vector) && all(free(span)) && isequal(vector(span), part)
                found(end + 1, :) = [k - 1, start - 1, size(each{1})];
                free(span) = false;
                break
            end
        end
    end
end
end

function values = objectives(optima, outputs, others)
% For each output that is made of optimisers' results alone, a row for each of them:
% the objective at its start, at its result, and at what stands in the same place among the others.
values = cell(size(outputs));
for k = find(~cellfun('isempty', others))
    covered = false(size(outputs{k}));
    for optimum = optima'
        [objective, start, result] = optimum{:};
        place = place_of(result, outputs{k});
        if ~isempty(place)
            covered(place) = true;
            at = @(x) feval(objective, reshape(x, size(start)));
            values{k}(end + 1, :) = [at(start), at(result), at(others{k}(place))];
        end
    end
    if ~all(covered(:))
        values{k} = [];
    end
end
end

function place = place_of(result, output)
% The whole output, one of its rows, or one of its columns.
numbers = reshape(1:numel(output), rows(output), []);
for each = [{numbers}, num2cell(numbers, 2)', num2cell(numbers, 1)]
    place = each{1}(:);
    if isequal(output(place)(:), result(:))
        return
    end
end
place = [];
end
