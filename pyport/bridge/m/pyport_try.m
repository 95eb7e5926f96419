function text = pyport_try(f, nout, args)
% The JSON reply to one call. An output that was never set is left out, with those after it.

try
    outputs = cell(1, nout);
    if nout == 0
        f(args{:});
    else
        [outputs{:}] = f(args{:});
    end
    text = ['{"outputs":' pyport_pack(outputs) '}'];
catch err
    text = pyport_failure(err);
    unset = any(strcmp(err.identifier, {'Octave:undefined-function', ''}));
    if unset && nout > 0
        fewer = pyport_try(f, nout - 1, args);
        if strncmp(fewer, '{"outputs"', 10)
            text = fewer;
        end
    end
end

end
