function table = readmatrix(name)
% MATLAB's reader, for a table of numbers with or without a line of headings.

table = importdata(pyport_file(name, false));
if isstruct(table)
    table = table.data;
end

end
