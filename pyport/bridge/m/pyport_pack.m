function text = pyport_pack(value)
% The JSON form of a value, as guest/wire.py reads it. It keeps class, size and every bit.

shape = ['[' sprintf('%d,', size(value))(1:end-1) ']'];
if issparse(value)
    text = unsupported('a sparse matrix');
elseif isnumeric(value) || islogical(value)
    if islogical(value)
        dtype = 'bool';
        value = uint8(value);
    elseif isfloat(value)
        dtypes = {'float64', 'float32'; 'complex128', 'complex64'};
        dtype = dtypes{1 + iscomplex(value), 1 + isa(value, 'single')};
        if iscomplex(value)
            value = [real(value(:)), imag(value(:))].';
        end
    else
        dtype = class(value);
    end
    text = ['{"dtype":"' dtype '","order":"F","shape":' shape ',"data":"' bytes(full(value)) '"}'];
elseif ndims(value) > 2
    text = unsupported(['a ' class(value) ' array of more than two dimensions']);
elseif ischar(value) && rows(value) <= 1
    text = ['{"text":"' bytes(uint8(value)) '"}'];
elseif ischar(value)
    text = list('char', num2cell(value, 2), sprintf('[%d,1]', rows(value)));
elseif iscell(value)
    text = list('cell', value, shape);
elseif isstruct(value) && ~isscalar(value)
    text = list('struct', num2cell(value), shape);
elseif isstruct(value)
    pair = @(name) ['[' pyport_pack(name) ',' pyport_pack(value.(name)) ']'];
    text = ['{"struct":[' strjoin(cellfun(pair, fieldnames(value)', 'UniformOutput', false), ',') ']}'];
elseif is_function_handle(value)
    about = functions(value);
    captured = struct();
    if isfield(about, 'workspace') && ~isempty(about.workspace)
        captured = about.workspace{1};
    end
    text = ['{"handle":' pyport_pack(func2str(value)) ',"captured":' pyport_pack(captured) '}'];
else
    text = unsupported(['a value of class ' class(value)]);
end

end

function text = list(kind, items, shape)
packed = strjoin(cellfun(@pyport_pack, items(:)', 'UniformOutput', false), ',');
text = ['{"kind":"' kind '","shape":' shape ',"cell":[' packed ']}'];
end

function text = bytes(value)
text = '';
if ~isempty(value)
    text = base64_encode(value(:));
end
end

function text = unsupported(what)
text = ['{"unsupported":"' what '"}'];
end
