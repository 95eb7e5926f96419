function pyport_begin(name, most_passes, file_names, file_paths, main_path)
% Begin a run of a program, with no globals and with the same random numbers as ever.

global pyport_state pyport_on pyport_passes pyport_most pyport_site pyport_met;
pyport_switch(name);
builtin('clear', '-global', '-exclusive', 'pyport_*');
pyport_state = struct('name', name, 'scenes', struct(), 'counts', struct(), 'loops', struct(), 'aim', []);
pyport_state.file_names = file_names;
pyport_state.file_paths = file_paths;
pyport_state.main_path = main_path;
pyport_met = struct();
pyport_on = true;
pyport_passes = 0;
pyport_most = most_passes;
pyport_site = 0;
for generator = {@rand, @randn, @rande, @randg, @randp}
    generator{1}('state', 0);
end
fclose('all');

end
