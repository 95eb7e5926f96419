function pyport_called(number, names, count)
% Keep and report the arguments of the function that calls this, which was given `count` of them.

inputs = {};
for k = 1:min(count, numel(names))
    if strcmp(names{k}, 'varargin')
        inputs = [inputs, evalin('caller', 'varargin')];
    elseif isvarname(names{k})
        inputs{k} = evalin('caller', names{k});
    else
        inputs{k} = [];
    end
end
pyport_keep('called', number, names, struct('inputs', {inputs}, 'globals', pyport_globals()));

end
