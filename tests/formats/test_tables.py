import csv
import io

import pytest
from export_samples import read, rows
from hypothesis import given
from hypothesis import strategies as st

from evocoref.errors import InputError

HEADER, FIRST, SECOND = "id,parent,author,text\n", "1001,,ana,Llegó\n", "1002,1001,Íñigo,Sí\n"
CLEAN = HEADER + FIRST + SECOND
POSTS = [[("1001", None, "ana", "Llegó"), ("1002", "1001", "Íñigo", "Sí")]]
FORMS = {
    "clean": CLEAN,
    "Excel CSV UTF-8": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "Excel in Spain": CLEAN.replace(",", ";").replace("\n", "\r\n").encode("cp1252"),
    "Excel Unicode text": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "title and blank rows": f"Posts of May,,,\n\n{HEADER}{FIRST},,,\n{SECOND}\n",
    "totals": CLEAN + "Total,1001,,\n",
    "code fence": f"```csv\n{CLEAN}```\n",
    "spaces": CLEAN.replace(",", ", "),
    "empty last column": CLEAN.replace("\n", ",\n"),
    "joined files": HEADER + FIRST + "\ufeff" + HEADER + SECOND,
    "Spanish names": "ID,Respuesta a,Usuario,Texto\n" + FIRST + SECOND,
    "pandas": ",id,parent,author,text\n0,1001,NaN,ana,Llegó\n1,1002,1001.0,@Íñigo,Sí\n",
    "ids kept as text": HEADER + '"=""1001""",,ana,Llegó\n\'1002,1.001E+03,Íñigo,Sí\n',
    "thousands": HEADER + FIRST + '1\xa0002,"1,001",Íñigo,Sí\n',
    "stray NUL": CLEAN.replace("Sí", "Sí\0"),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_table_as_people_save_it(tmp_path, form):
    assert rows(read(tmp_path, FORMS[form])) == POSTS


@given(
    st.lists(st.text('a é,;\t|"\n\\=`').filter(str.strip), min_size=1, max_size=5), st.sampled_from(",;\t|")
)
def test_any_text_comes_back(tmp_path_factory, texts, delimiter):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows([("id", "text"), *enumerate(texts, 1)])
    assert rows(read(tmp_path_factory.getbasetemp(), file.getvalue()), "text") == [
        [(text,)] for text in texts
    ]


def test_unescaped_marks_in_tsv_and_in_a_single_column(tmp_path):
    assert rows(read(tmp_path, 'id\ttext\n1\t"No" she said\n'), "text") == [[('"No" she said',)]]
    assert rows(read(tmp_path, "text\nYes, she said\n"), "text") == [[("Yes, she said",)]]


def test_flags_name_other_columns(tmp_path):
    documents = read(
        tmp_path, "n,to,text,said\n1,,x,A\n2,1,x,B\n", columns={"id": "n", "parent": "to", "text": "said"}
    )
    assert rows(documents, "id parent text") == [[("1", None, "A"), ("2", "1", "B")]]
    with pytest.raises(InputError, match=r'no column is named "sayd"; the columns are: id, parent'):
        read(tmp_path, CLEAN, columns={"text": "sayd"})


@pytest.mark.parametrize(
    ("date", "order"),
    [("2024-05-02", "132"), ("2024/05/02", "132"), ("02.05.2024", "132"), ("02/05/2024", "123")],
)
def test_dates_order_replies_unless_they_are_ambiguous(tmp_path, caplog, date, order):
    table = f"id,parent,text,date\n1,,A,{date} 10:00\n2,1,B,{date} 10:09\n3,1,C,{date} 10:05\n"
    assert rows(read(tmp_path, table), "id") == [[(id,) for id in order]]
    assert caplog.text.count("ambiguous") == (order == "123")


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("id,author\n1,ana\n", 1, "found no text column.*--text-column"),
        (CLEAN + "1.78500E+18,,ana,A\n", 4, "has lost digits"),
        (CLEAN + "3,#REF!,ana,A\n", 4, "spreadsheet error"),
        (CLEAN + '3,,ana,"Two\nlines"\n4,,ana,Yes, no\n', 6, "5 cells and the header has 4"),
        (CLEAN + '3,,ana,"Never closed\n4,,ana,A\n', 4, "never ends"),
        ("text,\nYes, she said,\n", 2, "3 cells and the header has 2"),
    ],
)
def test_faults_name_their_line(tmp_path, content, line, cause):
    with pytest.raises(InputError, match=cause) as caught:
        read(tmp_path, content, "posts.csv")
    assert caught.value.line == line
