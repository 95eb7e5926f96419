function pyport_target_ends(passes)
% Report the caller's variables. A script has nothing more to show.

global pyport_state pyport_on;
pyport_on = true;
values = evalin('caller', pyport_snapshot(evalin('caller', 'builtin("who")')));
pyport_event('after', ',"passes":%d,"values":[%s]', passes, values);
if pyport_state.aim.in_script
    pyport_stop();
end

end
