function varargout = pyport_with_file(reader, for_writing, file, varargin)
% Call one of Octave's own functions, whose first argument names a file.

if ischar(file)
    file = pyport_file(file, for_writing);
end
[varargout{1:nargout}] = feval(reader, file, varargin{:});

end
