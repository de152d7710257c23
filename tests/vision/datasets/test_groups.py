"""Group tables, in the formats and encodings that spreadsheet programs write."""

import pytest
from openpyxl import Workbook

from scenewords import ScenewordsError, load_dataset


def write_groups(root, header="file,group\n", row="{0}/{1},é{2}\n", encoding="utf-8", footer=""):
    """Write groups of three. `row` is formatted with an image's class, file name and group."""
    paths = sorted(root.glob("*/*"))
    rows = [row.format(path.parent.name, path.name, int(path.stem) // 3) for path in paths]
    (root / "groups.csv").write_bytes((header + "".join(rows) + footer).encode(encoding))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"encoding": "utf-8-sig"},
        {"encoding": "cp1252"},
        {"encoding": "utf-16", "header": "file\tgroup\r\n", "row": "{0}/{1}\t{2}\r\n"},
        {"header": "My drives, 2026;;\n\nFile;Group;Note\n", "row": "{0}\\{1};{2};a, b\n;;\n"},
        {"header": '"GROUP", "Path"\r', "row": ' {2} , "./{0}/{1}"\r'},
    ],
)
def test_csv_dialects_and_encodings_are_read(dataset_directory, options):
    write_groups(dataset_directory, **options)
    dataset = load_dataset(dataset_directory)
    assert dataset.groups.tolist() == [int(path.stem) // 3 for path in dataset.paths]
    assert dataset.notes == ()


def test_group_names_ignore_case_and_whitespace(dataset_directory):
    write_groups(dataset_directory, row="{0}/{1},drive {2}\n", footer="coast/00.png,Drive\xa0 0\n")
    assert len(set(load_dataset(dataset_directory).groups)) == 4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"header": ""}, "columns 'file' and 'group'"),
        ({"row": "{1},{2}\n"}, "line 2: '00.png' matches several images"),
        ({"row": "{0}/{1},\n"}, "line 2: 'coast/00.png' has no group"),
        ({"row": "coast/{1},{2}\n"}, "no group for forest/00.png"),
        ({"footer": "coast/00.png,other\n"}, "line 38: .* already in another group"),
    ],
)
def test_invalid_group_table_is_rejected(dataset_directory, options, message):
    write_groups(dataset_directory, **options)
    with pytest.raises(ScenewordsError, match=message):
        load_dataset(dataset_directory)


def write_workbook(root):
    """Write numeric groups of four, below a title and in reversed columns."""
    workbook = Workbook()
    workbook.active.append(["My drives"])
    workbook.active.append([])
    workbook.active.append(["Group", "File"])
    for path in sorted(root.glob("*/*")):
        workbook.active.append([int(path.stem) // 4, f"{path.parent.name}/{path.name}"])
    workbook.save(root / "groups.xlsx")


def test_excel_workbook_is_read(dataset_directory):
    write_workbook(dataset_directory)
    dataset = load_dataset(dataset_directory)
    assert dataset.groups.tolist() == [int(path.stem) // 4 for path in dataset.paths]
    assert dataset.notes == ()


def test_truncated_workbook_is_rejected(dataset_directory):
    write_workbook(dataset_directory)
    path = dataset_directory / "groups.xlsx"
    path.write_bytes(path.read_bytes()[:2000])
    with pytest.raises(ScenewordsError, match=r"groups\.xlsx"):
        load_dataset(dataset_directory)


def test_second_group_table_is_reported_as_unused(dataset_directory):
    write_groups(dataset_directory)
    write_workbook(dataset_directory)
    dataset = load_dataset(dataset_directory)
    assert len(set(dataset.groups)) == 4
    [note] = dataset.notes
    assert "Not used" in note
    assert "groups.xlsx" in note
