function pyport_aim(passes, in_script, dials)
% Make this run a rerun, whose target loop may make so many passes. Each row of dials is a name, old and new.

global pyport_state;
pyport_state.aim = struct('passes', passes, 'in_script', in_script, 'dials', {dials}, 'reached', false);

end
