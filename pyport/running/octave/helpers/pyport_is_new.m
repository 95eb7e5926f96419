function is_new = pyport_is_new(number)
% Whether a definition is being called from a place that has not called it before.

global pyport_met pyport_site;
key = sprintf('%d,', number, pyport_site, dbstack().line);
is_new = ~isfield(pyport_met, key);
if is_new && numfields(pyport_met) < 2000
    pyport_met.(key) = true;
end

end
