function [is_first, passes] = pyport_target_begins()
% The first time, report the caller's variables, and let no loop within the target be left early.

global pyport_state pyport_on;
is_first = ~pyport_state.aim.reached;
passes = Inf;
if is_first
    pyport_state.aim.reached = true;
    pyport_on = false;
    passes = pyport_state.aim.passes;
    pyport_event('before', ',"values":[%s]', evalin('caller', pyport_snapshot(evalin('caller', 'builtin("who")'))));
end

end
