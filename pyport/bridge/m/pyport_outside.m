function handle = pyport_outside(name)
% Octave's own function of this name. From here, the stand-ins beside the original cannot be seen.

handle = str2func(name);

end
