function [path, name] = pyport_offered(given)
% Where the file of this base name is, in any letter case and perhaps without its suffix; empty if nobody has it.

global pyport_state;
name = regexprep(given, '.*[/\\]', '');
path = '';
for suffix = {'', '.mat', '.txt'}
    position = find(strcmp(pyport_state.file_names, [lower(name) suffix{1}]), 1, 'last');
    if position
        path = pyport_state.file_paths{position};
        return;
    end
end

end
