"""Reading Octave source: tokens, statements and blocks."""

import random
import time

import pytest

from pyport.bridge import lexer, mfile
from pyport.bridge.statements import Block, parse, statements, walk


@pytest.mark.parametrize(
    ("source", "texts"),
    [
        ("a'*b' % c'", ["a", "'", "*", "b", "'", "% c'"]),
        ("s = 'it''s % so'", ["s", "=", "'it''s % so'"]),
        ('s = "a\\"#" # b', ["s", "=", '"a\\"#"', "# b"]),
        ("[a' b ']']", ["[", "a", "'", "", "b", "", "']'", "]"]),
        ("[a -b, a - b]", ["[", "a", "", "-", "b", ",", "a", "-", "b", "]"]),
        ("{@(x) 'a'}", ["{", "@", "(", "x", ")", "'a'", "}"]),
        ("1./x != 1.e3.'", ["1", "./", "x", "!=", "1.e3", ".'"]),
        ("k++; k ... it's\n+= 2", ["k", "++", ";", "k", "... it's\n", "+=", "2"]),
        ("%{\n%{\n%}\n'\n%}\nb", ["%{\n%{\n%}\n'\n%}", "\n", "b"]),
        ("load -ascii ../a.txt, hold on", ["load", "-ascii", "../a.txt", ",", "hold", "on"]),
        ("a = 1; a -1", ["a", "=", "1", ";", "a", "-", "1"]),
        ("f(1,\n2)", ["f", "(", "1", ",", "2", ")"]),
    ],
)
def test_tokens(source, texts):
    assert [token.text for token in lexer.tokens(source)] == texts


def test_blocks_and_their_lines():
    first, loop = parse("s.end = x(end);\nfor k = 1:3 if (k) a = 1 else b = 2; end\n  do k--; until k < 0\nend % so\n")
    assert (first.sets, loop.line, loop.last_line) == (["s"], 2, 4)
    choice, repeat = loop.body
    assert [(clause.head.keyword, clause.body[0].sets) for clause in choice.clauses] == [("if", ["a"]), ("else", ["b"])]
    assert repeat.closer.reads == ["k"]


@pytest.mark.parametrize("end", ["", "end"])
def test_signatures(end):
    source = f"function [a b] = ...\n f(x, ~, n = 2)\n if x, a = 1; end\n{end}\nfunction g\n disp hello\n{end}"
    first, second = mfile.signatures(source)
    assert first == mfile.Signature("f", ("x", "~", "n"), ("a", "b"), 1, 4 if end else 3)
    assert second == mfile.Signature("g", (), (), 5, 7 if end else 6)


@pytest.mark.parametrize(
    ("source", "sets", "reads"),
    [
        ("a = b.c(end)", "a", "b"),
        ("[a, ~, b(k)] = f(x == 1)", "a b", "b k f x"),
        ("a += b", "a", "a b"),
        ("++a", "a", "a"),
        ("for (k = 1:n)", "k", "n"),
        ("global a b = c", "a b", "c"),
        ("hold on", "", "hold"),
    ],
)
def test_what_a_statement_sets_and_reads(source, sets, reads):
    (statement,) = statements(source)
    assert (statement.sets, statement.reads) == (sets.split(), reads.split())


def test_same_code():
    assert mfile.same_code("a = [1 2]; % b\n\n", "# c\na=[1, ...\n 2]")
    assert not mfile.same_code("a = [1 -2]", "a = [1 - 2]")
    assert not mfile.same_code("a = 'b c'", "a = 'b  c'")


def test_any_text_is_read_whole():
    pieces = [*"'\"()[]{}@=,;.-\\% \n\n a1é", "...", "%{\n", "%}\n", "end ", "if ", "function ", "else ", "for "]
    generator = random.Random(1)
    for _ in range(1000):
        source = "".join(generator.choices(pieces, k=25))
        tokens = lexer.tokens(source)
        assert "".join("".join(token.text for token in tokens).split()) == "".join(source.split())
        assert all(token.line == source.count("\n", 0, token.start) + 1 for token in tokens)
        flat = [node for node in walk(parse(source)) if not isinstance(node, Block)]
        assert [node.tokens for node in flat] == [node.tokens for node in statements(source)]
        assert all(name in source for node in flat for name in node.sets + node.reads)
        assert all(signature.name in source for signature in mfile.signatures(source))


@pytest.mark.parametrize("piece", ["(", "if a\n", "%{\n", " ", "f ((", "'", "function "])
def test_long_input_takes_linear_time(piece):
    began = time.process_time()
    mfile.signatures(piece * 20_000)
    assert time.process_time() - began < 2
