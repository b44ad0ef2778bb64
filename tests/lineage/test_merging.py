from hypothesis import given
from hypothesis import strategies as st

from growshell.data_manager.library.header import read_needs
from growshell.evolution.lineage.rename import with_modules_renamed
from growshell.evolution.lineage.three_way import Sides, definitions, merged_module, merged_tests
from tests.libraries import asking_for, checks

BODIES = st.dictionaries(st.sampled_from("abcd"), st.integers(0, 2))


def source(bodies):
    return '"""Jobs."""\n' + "".join(
        f"\n\ndef {name}():\n    return '{name}{bodies[name]}'\n" for name in sorted(bodies)
    )


@given(BODIES, BODIES, BODIES)
def test_each_definition_takes_the_side_that_changed_it_or_is_a_conflict(base, ours, theirs):
    merge = merged_module(Sides(*map(source, (base, ours, theirs))))
    expected = {name: (theirs if ours.get(name) == base.get(name) else ours).get(name) for name in "abcd"}
    assert definitions(merge.source) == definitions(source({k: v for k, v in expected.items() if v is not None}))
    assert set(merge.conflicts) == {name for name in "abcd" if len({s.get(name) for s in (base, ours, theirs)}) == 3}


def test_the_imports_and_needs_of_both_are_kept():
    ours = asking_for(hosts=["a.org"]) + "import os\n\n\ndef one():\n    return os.sep\n"
    theirs = asking_for(hosts=["b.org"]) + "import re\n\n\ndef two():\n    return re.I\n"
    merge = merged_module(Sides("", ours, theirs))
    exec(merge.source + "one(), two()", {})
    assert read_needs(merge.source).hosts == ("a.org", "b.org")


def test_a_change_outside_definitions_is_never_dropped_silently():
    assert merged_module(Sides("X = []\n", "X = [1]\n", "X = []\nX.append(2)\n")) is None


def test_tests_of_one_name_are_both_kept_and_one_that_a_side_overturned_is_not():
    sides = Sides(checks("f", "f(1) == 1"), checks("f", "f(1) == 1", "f(2)"), checks("f", "f(1) == 9", "f(3)"))
    claims = [text.split("assert ")[1].strip() for text in definitions(merged_tests(sides)).values()]
    assert sorted(claims) == ["f(1) == 9", "f(2)", "f(3)"]


def test_each_side_keeps_its_own_fixture():
    def side(value):
        return f"@fixture\ndef size():\n    return {value}\n\n\ndef test_{value}(size):\n    assert f(size=size).size\n"

    merged = definitions(merged_tests(Sides("", side(1), side(2))))
    assert "return 1" in merged["size"] and "return 2" in merged["size_inherited_1"]
    assert "f(size=size_inherited_1).size\n" in merged["test_2"]


def test_renaming_a_module_changes_only_its_imports():
    before = "import a, b\nimport a as c\nfrom a import a\n\nprint(a, 'a')\n"
    assert (
        with_modules_renamed(before, {"a": "z"})
        == "import z as a, b\nimport z as c\nfrom z import a\n\nprint(a, 'a')\n"
    )
