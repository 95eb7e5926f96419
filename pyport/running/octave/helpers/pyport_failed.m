function pyport_failed(err)
% Report an error, unless it is ours, which stops the run.

if ~strcmp(err.identifier, 'pyport:stop')
    pyport_event('failed', ',"reply":%s', pyport_failure(err));
end

end
