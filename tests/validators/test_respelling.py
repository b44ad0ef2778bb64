from growshell_validators.respelling import dead_comparisons, respelt

ROWS = [{"Home Town": "Old York", "Score": "T 1-1"}, {"Home Town": "Leeds", "Score": "W 2-0"}]


def test_what_differs_only_in_case_or_spacing_is_respelt():
    source = (
        'a = row["hometown"] == "leeds"\nb = "york" in row.get("Home Town")\nc = row["Home Town"].lower() == "leeds"\n'
    )
    expected = source.replace('["hometown"] == "leeds"', '["Home Town"] == "Leeds"')
    assert respelt(source, ROWS, with_values=False) == source.replace("hometown", "Home Town")
    assert respelt(source, ROWS, with_values=True) == expected.replace("york", "York")


def test_a_programs_own_keys_stay():
    source = 'sums = {"score": 0}\nx = sums["score"]\n'
    assert respelt(source, ROWS, with_values=True) == source


def test_a_comparison_that_never_holds_is_explained():
    said = dead_comparisons('a = row["Score"] == "T"\nb = row["Score"] == "W 2-0"\n', ROWS)
    assert said == ["No 'Score' equals 'T'. The nearest: 'T 1-1'."]
