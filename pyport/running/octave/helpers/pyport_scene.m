function scene = pyport_scene(key)
% A scene that the present run has kept.

global pyport_state;
scene = pyport_state.scenes.(key);

end
