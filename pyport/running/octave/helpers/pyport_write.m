function pyport_write(path, encoded, count)
% Write the first `count` bytes of some base64 to a file.

file = fopen(path, 'w');
if count
    fwrite(file, typecast(base64_decode(encoded), 'uint8')(1:count));
end
fclose(file);

end
