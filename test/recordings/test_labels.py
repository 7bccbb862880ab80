import pytest

from har_ros.errors import HarError
from har_ros.recordings.labels import read_labels

KNOWN = {"wave": "action", "sit_down": "action", "hug": "interaction"}


def read(tmp_path, text):
    path = tmp_path / "labels.csv"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return [(span.start_s, span.end_s, span.label) for span in read_labels(path, 100, KNOWN)]


@pytest.mark.parametrize(
    "text",
    [
        "# a note\nstart,end,label\n# another\n1.5E+00,3,wave\n61,62.25,sit_down\n",
        "\ufeffStart;End;Label\r\n1,5;3;Wave\r\n;;\r\n61;62,25;Sit down\r\n",
        "Kitchen, take 2\n\nLABEL\tstart (s)\tend (s)\tnotes\nwave\t1.5\t3\tgood, one\nSIT-DOWN\t61\t62.25\n",
        'sep=,\nstart, end, label,,\n"1,5", 3, wave,,\n1:01,"1:02,25",sit_down,,\n,,,,\n',
        "start,end,label\n0:01.5,00:00:03,wave\n1:01,0:01:02.25, sit_down ",
        "Start time,End time,label\r1.5,3,wave\r61,62.25,sit_down\r",
        'start,end,label,notes\n1.5,3,wave,"two\nlines, 2 of them"\n61,62.25,sit_down,5" tall\n',
    ],
)
def test_files_as_people_save_them_read_the_same(tmp_path, text):
    assert read(tmp_path, text) == [(1.5, 3, "wave"), (61, 62.25, "sit_down")]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("5,3,wave", "line 3: the span ends at 3"),
        ("99,130,wave", "line 3: 130 s is outside the recording"),
        ("1.5,4,sit_down", "line 3: it overlaps line 2"),
        ("3,4,salute", "line 3: 'salute' is a new label"),
        ("3,4,wave,interaction", "line 3: 'wave' is already an action"),
        ("3,5,4,5,wave,action,1", "line 3: more cells"),
        ("#VALUE!,4,wave", "line 3: .#VALUE!. is not a time"),
        ("soon,4,wave", "line 3: 'soon' is not a time"),
        ("-1,4,wave", "line 3: '-1' is not a time"),
        ("3,4,=cmd()", "line 3: .* is not a label"),
        ('3,4,"wave\n5,6,wave', "line 3: a quote is not closed"),
        ('3,4,"wave', "line 3: a quote is not closed"),
        ("3,4,wave,,1 2", "line 3: only an interaction has a partner"),
        ("3,4,wave,,ann", "line 3: 'ann' is not a person's id"),
    ],
)
def test_a_mistake_is_named_by_its_line(tmp_path, rows, cause):
    with pytest.raises(HarError, match=cause):
        read(tmp_path, f"start,end,label,kind,person\n1,2,wave\n{rows}\n")


@pytest.mark.parametrize("later", ['5,6,wave,"fine"', '5,6,wave,fine"', "5,6,wave\n" * 20000], ids=range(3))
def test_a_stray_quote_in_a_note_swallows_no_rows(tmp_path, later):
    with pytest.raises(HarError, match="line 2: a quote is not closed"):
        read(tmp_path, f'start,end,label,notes\n1,2,wave,"good\n3,4,wave\n{later}\n')


@pytest.mark.parametrize(
    ("label", "encoding"),
    [
        *[(label, "utf-8") for label in ("नमस्ते", "รำ", "ไหว้", "سلام", "grüßen")],
        *[("grüßen", encoding) for encoding in ("cp1252", "utf-16", "utf-8-sig")],
        ("नमस्ते", "utf-16"),
    ],
)
def test_labels_in_any_script_and_in_excels_encodings_keep_their_spelling(tmp_path, label, encoding):
    assert read(tmp_path, f"start\tend\tlabel\tkind\r\n1\t2\t{label}\taction\r\n".encode(encoding)) == [(1, 2, label)]


@pytest.mark.parametrize(
    ("columns", "cells", "people"),
    [
        ("Person ID;Partner ID", "1,0;2", (1, 2)),
        ("person 1;person 2", "3;12", (3, 12)),
        ("track_id", "#12", (12,)),
        *[("people", pair, (1, 20)) for pair in ("1 20", "1,20", "[1, 20]", "1 & 20", "1 and 20")],
    ],
)
def test_people_are_read_under_their_usual_headings(tmp_path, columns, cells, people):
    (tmp_path / "labels.csv").write_text(f"start;end;label;{columns}\n1;2;hug;{cells}\n")
    assert read_labels(tmp_path / "labels.csv", 9, KNOWN)[0].people == people


def test_different_people_and_kinds_may_overlap_and_a_kind_is_needed_once(tmp_path):
    text = "start,end,label,kind,person\n1,3,salute,,1\n2,4,salute,Action,2\n1,4,hug\n0,9,ignore\n"
    assert len(read(tmp_path, text)) == 4


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "no header"), (bytes(range(256)), "no header"), ("x" * 11_000_000, "10 MB")],
    ids=range(3),
)
def test_what_is_no_labels_file_is_refused(tmp_path, text, cause):
    with pytest.raises(HarError, match=cause):
        read(tmp_path, text)
