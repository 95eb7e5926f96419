function [f, variables] = pyport_unwrapped(f)
% A function without what pyport_anonymous put around it, and the variables that it has captured.

variables = struct();
about = functions(f);
if strcmp(about.type, 'anonymous') && ~isempty(about.workspace)
    variables = about.workspace{1};
end
if isfield(variables, 'pyport_inner')
    [f, variables] = pyport_unwrapped(variables.pyport_inner);
end

end
