function pyport_stop()
% Stop the run. If the hand-in catches the error, its loops are left, and it stops at its next top-level statement.

global pyport_passes;
pyport_passes = Inf;
error('pyport:stop', 'stopped');

end
