import pytest

from fitlaws.coverage.source import SourceFile, Sources

PYTHON = '''\
def fit(a, b):
    """If 4242 is
    not code."""
    if a > b:  # nor 777
        for each in range(31_337):
            use(each, "888")
    elif (
        a == 1 << 10
    ):
        return 0x10
    else:
        return 2**40
    return 1.25
'''
GO = """\
func fit(a, b int) bool {
	if a > b { // not 777
		return false
	} else if a == 31337 {
		use(`888`)
	} else {
		a++
	}
	return true
}
"""


@pytest.fixture
def source(tmp_path):
    def write(name, text, encoding="utf-8", newline="\n"):
        (tmp_path / name).write_text(text, encoding=encoding, newline=newline)
        return SourceFile(tmp_path / name)

    return write


@pytest.mark.parametrize("saved", [{}, {"encoding": "utf-8-sig", "newline": "\r\n"}])
def test_python(source, saved):
    file = source("a.py", PYTHON, **saved)
    assert file.constants == {31337, 1024, 16, 2**40}
    assert file.guards == {5: 4, 6: 5, 7: 4, 8: 7, 10: 7, 11: 7, 12: 7}
    assert [it for it in file.lines if not file.acts(it)] == [1, 2, 3, 9, 11, 14]


def test_go(source):
    file = source("a.go", GO)
    assert file.constants == {31337}
    assert (file.guards, file.bodies) == ({3: 2, 4: 2, 5: 4, 6: 4, 7: 4}, {2: 3, 4: 5})
    assert [it for it in file.lines if not file.acts(it)] == [1, 6, 8, 10, 11]


def test_a_line_belongs_to_its_innermost_function(source):
    python = "x = 1\ndef outer(\n    a,\n):\n    def inner():\n        return a\n    return inner\ny = 2\n"
    functions = source("a.py", python).functions
    assert (functions[7], functions[6], functions.keys() & {1, 8}) == ([2, 3, 4, 7], [5, 6], set())
    assert source("a.go", GO + "var x = 1\n").functions.keys() == set(range(1, 10))


def test_changes_ignore_comments_on_their_own_lines_and_mark_the_place_of_a_removal(source):
    old = source("old.go", GO)
    assert source("a.go", "// new\n" + GO.replace("a > b", "a >= b")).changed_since(old) == {3}
    assert source("b.go", GO.replace("\t\ta++\n", "")).changed_since(old) == {6, 7}


def test_a_go_file_is_found_in_its_innermost_module(tmp_path):
    sources = Sources({"x.io/a": tmp_path / "outer", "x.io/a/b": tmp_path / "inner"})
    assert sources["x.io/a/b/c.go"].path == tmp_path / "inner/c.go"
    assert sources["x.io/a/bb/c.go"].path == tmp_path / "outer/bb/c.go"
    assert sources["elsewhere/c.go"].lines == {}


def test_a_label_does_not_end_its_function_and_a_docstring_is_no_code(tmp_path):
    (go := tmp_path / "a.go").write_text("func a() {\nloop:\n\tfor {\n\t\tbreak loop\n\t}\n}\n")
    assert SourceFile(go).functions[4] == [1, 3, 4, 5]
    (python := tmp_path / "a.py").write_text('def a():\n    """Fits."""\n    try:\n        b()\n')
    assert list(SourceFile(python).code) == [1, 3, 4]


def test_the_results_of_a_go_method_and_the_condition_that_asks_for_them(source):
    go = source(
        "filter.go",
        "func (f *Filter) Check(n *Node) bool {\n\tif !n.Ready() {\n\t\treturn false\n\t}\n"
        "\treturn f.cpu <= n.cpu &&\n\t\tf.gpu <= n.gpu\n}\n",
    )
    assert (go.results, go.asks(2), go.asks(1)) == ({5: "Check", 6: "Check"}, ["Ready"], [])
