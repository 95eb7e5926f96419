function text = pyport_failure(err)
% The JSON reply for an error: its message, its identifier, and the file and line of each frame.

files = {err.stack.file};
lines = [err.stack.line];
text = ['{"error":' pyport_pack({err.message, err.identifier, files, lines}) '}'];

end
