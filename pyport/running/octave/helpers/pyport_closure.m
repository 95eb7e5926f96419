function pyport_made = pyport_closure(pyport_text, pyport_captured)
% An anonymous function that captures the fields of a struct.

for pyport_name = fieldnames(pyport_captured)'
    eval([pyport_name{1} ' = pyport_captured.(pyport_name{1});']);
end
pyport_made = eval(pyport_text);

end
