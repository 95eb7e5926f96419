function pyport_script(pyport_steps)
% Run a script's top-level statements in one workspace. One that fails does not stop the rest.

global pyport_on pyport_passes pyport_most pyport_site;
for pyport_step = 1:numel(pyport_steps)
    pyport_reply(sprintf('{"event":"step","number":%d}', pyport_step - 1));
    pyport_site = 0;
    try
        eval(pyport_steps{pyport_step});
    catch pyport_error
        pyport_failed(pyport_error);
    end
    if pyport_passes == Inf
        break;
    end
end

end
