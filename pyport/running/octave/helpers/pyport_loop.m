function pyport_loop(number, passes)
% Report the first time that a loop begins and, given its passes, the first time that it ends.

global pyport_met;
key = sprintf('loop%d,%d', number, nargin);
if ~isfield(pyport_met, key)
    pyport_met.(key) = true;
    if nargin == 1
        pyport_event('loop', ',"number":%d', number);
    else
        pyport_event('left', ',"number":%d,"passes":%d', number, passes);
    end
end

end
