function pyport_returning(names)
% Report the outputs that the caller has set, up to the first that it has not, and stop the run.

outputs = {};
for name = names
    if ~evalin('caller', ['builtin("exist", "' name{1} '", "var")'])
        break;
    end
    outputs{end + 1} = evalin('caller', name{1});
end
pyport_event('returned', ',"outputs":%s', pyport_pack(outputs));
pyport_stop();

end
