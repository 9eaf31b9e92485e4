from cc.text.failures.record import read_record

BEFORE_VERSION_4 = """
  basket
    when empty
      \u2713 has no total
      1) has no items

  1 passing (5ms)
  1 failing

  1) basket when empty has no items:
     Error: expected 0
"""


def test_a_failure_with_its_titles_on_one_line_has_the_name_that_it_passes_under():
    names = [str(test.id) for test in read_record(BEFORE_VERSION_4).tests]
    assert sorted(names) == ["basket > when empty > has no items", "basket > when empty > has no total"]
