function varargout = fopen(name, varargin)
% Open a file that is on offer, whatever path is given for it.

if ischar(name) && ~strcmp(name, 'all')
    name = pyport_file(name, nargin > 1 && varargin{1}(1) ~= 'r');
end
[varargout{1:max(nargout, 1)}] = builtin('fopen', name, varargin{:});

end
