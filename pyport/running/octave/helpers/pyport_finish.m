function pyport_finish()
% End a run: report its globals, and keep them as the scene "end".

global pyport_state pyport_on pyport_passes;
pyport_on = false;
pyport_passes = 0;
globals = pyport_globals();
pyport_state.scenes.('end') = struct('inputs', {{}}, 'globals', globals);
pyport_event('globals', ',"values":[%s]', pyport_numbers('"global"', globals)(2:end));

end
