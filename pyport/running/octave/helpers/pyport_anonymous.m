function watched = pyport_anonymous(number, pyport_inner)
% An anonymous function that reports its calls. What it has captured counts as its globals.

scene = struct('inputs', {{}}, 'globals', captured(pyport_inner, pyport_globals()), 'handle', pyport_inner);
names = regexp(regexp(func2str(pyport_inner), '\(.*?\)', 'match', 'once'), '\w+|~', 'match');
pyport_keep('made', number, names, scene);
watched = @(varargin) through(number, names, scene, pyport_inner, varargin);

end

function varargout = through(number, names, scene, f, inputs)
global pyport_on;
if pyport_on && pyport_is_new(number)
    scene.inputs = inputs;
    pyport_keep('called', number, names, scene);
end
[varargout{1:nargout}] = f(inputs{:});
end

function found = captured(f, found)
[~, variables] = pyport_unwrapped(f);
for [value, name] = variables
    if is_function_handle(value)
        found = captured(value, found);
    end
end
for [value, name] = variables
    found.(name) = value;
end
end
