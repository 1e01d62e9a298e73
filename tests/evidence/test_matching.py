import pytest
from hypothesis import given
from hypothesis import strategies as st

from auditor.evidence.matching import match
from auditor.evidence.recorded import file_exhibit

PATHS = st.lists(
    st.lists(st.sampled_from("abc"), min_size=1, max_size=3).map("/".join), min_size=2, unique=True
)


def agree(tested, present):
    exhibits = ([file_exhibit(*file) for file in files.items()] for files in (tested, present))
    return all(each.present for each in match(*exhibits))


@given(PATHS, st.sampled_from(["", "./", "/mnt/copy/", "D:\\case\\"]))
def test_a_moved_folder_matches(paths, root):
    assert agree({f"exhibits/{path}": path for path in paths}, {root + path: path for path in paths})


@given(PATHS, st.sampled_from(["exhibits/", "/mnt/copy/"]))
def test_no_two_contents_can_be_swapped(paths, root):
    swapped = dict(zip(paths, [paths[1], paths[0], *paths[2:]], strict=True))
    assert not agree(
        {f"exhibits/{path}": path for path in paths}, {root + path: swapped[path] for path in paths}
    )


@pytest.mark.parametrize(
    ("present", "expected"),
    [
        ({"all/x.txt": "1", "all/y.txt": "2"}, True),
        ({"one/x.txt": "1", "two/y.txt": "2", "two/z.txt": "3"}, True),
        ({"two/x.txt": "1", "one/y.txt": "2"}, False),
        ({"one/x.txt": "2", "backup/x.txt": "1", "two/y.txt": "2"}, False),
    ],
)
def test_a_file_may_move_but_not_into_anothers_folder(present, expected):
    assert agree({"one/x.txt": "1", "two/y.txt": "2"}, present) == expected
