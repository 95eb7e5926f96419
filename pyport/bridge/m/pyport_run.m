function printed = pyport_run(scope, code, varargin)
% oct2py's one entry point: run code in a staged scope, and return what it printed.
% Arrays arrive as themselves, and other arguments as the Octave text that builds them.

for k = find(cellfun(@ischar, varargin))
    varargin{k} = eval(varargin{k});
end
printed = evalc('feval(scope, code, varargin);');
% oct2py garbles text that is not ASCII.
printed = [uint8(printed), 10, 10];

end
