function expression = pyport_snapshot(names)
% An expression that gives pyport_variables the variables of these names, in the workspace that evaluates it.

expression = 'pyport_variables(';
for name = names(~strncmp(names, 'pyport_', 7) & ~strcmp(names, 'ans'))(:)'
    expression = [expression '"' name{1} '", ' name{1} ', '];
end
expression = [expression '[])'];

end
