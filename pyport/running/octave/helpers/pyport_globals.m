function pyport_values = pyport_globals(pyport_given)
% The hand-in's globals as a struct, after setting those that are given.

if nargin
    for pyport_name = fieldnames(pyport_given)'
        eval(sprintf('global %s; %s = pyport_given.(pyport_name{1});', pyport_name{1}, pyport_name{1}));
    end
end
pyport_values = struct();
pyport_names = who('global');
for pyport_name = pyport_names(~strncmp(pyport_names, 'pyport_', 7))(:)'
    eval(sprintf('global %s; pyport_values.(pyport_name{1}) = %s;', pyport_name{1}, pyport_name{1}));
end

end
