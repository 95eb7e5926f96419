function args = pyport_list(varargin)
% Its arguments as a cell. Unlike braces, a call does not split "a -1" in two.

args = varargin;

end
