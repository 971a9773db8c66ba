"""TeX gets no shell, no files but its own, and a time limit."""

import pytest

from highlightbench import InputError
from highlightbench.build.real import typeset
from highlightbench.build.real.left_out import UnusableTable


def table(cell):
    return rf"\begin{{tabular}}{{lc}} Model & A \\ \hline Wren & 1.5 \\ Crane & {cell} 2.5 \end{{tabular}}"


@pytest.mark.parametrize("prefix", ["", "$SELFAUTOPARENT/../../../../../.."])
def test_a_table_cannot_print_a_file(gold_of, tmp_path, prefix):
    (tmp_path / "private.tex").write_text("hunter\\errmessage{hunter}")
    with pytest.raises(UnusableTable) as refusal:
        gold_of(table(rf"\csname @@input\endcsname {prefix}{tmp_path}/private.tex "))
    assert "hunter" not in str(refusal.value)


def test_a_table_cannot_run_a_command_or_write_a_file(gold_of, tmp_path):
    assert gold_of(table(rf"\immediate\write18{{touch {tmp_path}/ran}}")).graph.at(2, 1).text == "2.5"
    with pytest.raises(UnusableTable):
        gold_of(table(rf"\immediate\openout9={tmp_path}/written.tex "))
    assert list(tmp_path.iterdir()) == []


def test_an_endless_table_is_stopped(gold_of, monkeypatch):
    monkeypatch.setattr(typeset, "TIME_LIMIT_SECONDS", 1)
    with pytest.raises(UnusableTable, match="did not finish"):
        gold_of(table(r"\def\again{\again}\again"))


def test_missing_tex_names_how_to_install_it(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="apt-get install texlive"):
        typeset.Typesetter.prepare(tmp_path)
