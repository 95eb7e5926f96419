function pyport_event(kind, template, varargin)
% Report an event as JSON, with the place where it happened and any fields that a template adds.

global pyport_site;
fields = '';
if nargin > 1
    fields = sprintf(template, varargin{:});
end
frames = dbstack(1);
names = regexp({frames.file}, '(?<=[/\\]private[/\\])\w+\.m$', 'match', 'once');
staged = [names; {frames.line}](:, ~cellfun('isempty', names));
stack = '';
if ~isempty(staged)
    stack = sprintf(',["%s",%d]', staged{:})(2:end);
end
pyport_reply(sprintf('{"event":"%s","site":%d,"stack":[%s]%s}', kind, pyport_site, stack, fields));

end
