function pyport_reply(text)
% Send a reply on a marked line of its own, apart from whatever the code under test prints.

fputs(stderr, ["\n@pyport " text "\n"]);
fflush(stderr);

end
