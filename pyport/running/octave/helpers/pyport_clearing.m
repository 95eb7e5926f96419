function code = pyport_clearing(variables, words)
% The code that does to these variables what `clear` or `clearvars` would, given these words. Ours are spared.

is_option = ~cellfun('isempty', regexp(words, '^(-.*|all|global|variables|functions)$', 'once'));
has = @(options) any(cellfun(@(option) any(strcmp(words, option)), options));
patterns = words(~is_option);
code = '';
if has({'-f', '-functions', 'functions'})
    return;
end
if has({'-g', '-global', 'global'})
    variables = who('global');
end
if ~isempty(patterns)
    if ~has({'-r', '-regexp'})
        patterns = strcat('^', strrep(strrep(patterns, '*', '.*'), '?', '.'), '$');
    end
    matches = ~cellfun('isempty', regexp(variables, strjoin(patterns, '|'), 'once'));
    variables = variables(matches ~= has({'-x', '-exclusive', '-except'}));
end
variables = variables(~strncmp(variables, 'pyport_', 7));
if ~isempty(variables)
    scope = {'-variables', '-global'}{1 + has({'-g', '-global', 'global'})};
    code = ['builtin("clear", "' scope '"' sprintf(', "%s"', variables{:}) ');'];
end
if has({'-a', '-all', 'all'})
    code = [code 'builtin("clear", "-global", "-exclusive", "pyport_*");'];
end

end
