function pyport_cut(number)
% Report that a loop is being left early.

pyport_reply(sprintf('{"event":"cut","number":%d}', number));

end
