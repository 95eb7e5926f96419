function text = pyport_variables(varargin)
% The numbers in some variables, given as names and values, and in the other globals, as JSON.

locals = struct();
globals = pyport_globals();
for k = 1:2:nargin - 1
    locals.(varargin{k}) = varargin{k + 1};
    if isfield(globals, varargin{k})
        globals = rmfield(globals, varargin{k});
    end
end
text = [pyport_numbers('"local"', locals), pyport_numbers('"global"', globals)](2:end);

end
