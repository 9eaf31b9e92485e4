import pytest

from cc.core.errors import Error
from cc.tasks.triage.verdict_rules import PROJECT_FILE, first_match, project_rules
from tests.support.doubles import write_files


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("- pattern: a\n  note: b\n  retyr: yes\n", ":3: unknown key 'retyr'. Did you mean 'retry'"),
        ("- pattern: a\n  note: b\n  retry: maybe\n", ":3: 'retry' must be true or false"),
        ("- pattern: a\n  note: b\n  category: luck\n", ":3: 'category' must be one of code, test"),
        ("- pattern: a\n  note: b\n- pattern: c\n", ":3: 'rule' needs 'note'"),
        ("- pattern: ' '\n  note: b\n", ":1: a rule needs a pattern and a note"),
        ("- pattern: [a-z]\n  note: b\n", ":1: 'pattern' must be a single value"),
        ("- just words\n", ":1: 'rule' must hold 'key: value' lines"),
        ("pattern: a\nnote: b\n", ":1: the file must be a list"),
        ("- pattern: a\n\tnote: b\n", ":2: not valid YAML"),
    ],
)
def test_a_mistake_is_named_with_its_line(project, text, complaint):
    write_files(project, {PROJECT_FILE: text})
    with pytest.raises(Error, match=PROJECT_FILE + complaint):
        project_rules(project)


@pytest.mark.parametrize(("pattern", "line"), [("503", "got 503"), ("no", "no"), (r"\${HOME}", "in ${HOME}")])
def test_a_pattern_is_taken_as_it_is_written(project, pattern, line):
    write_files(project, {PROJECT_FILE: f"- pattern: {pattern}\n  note: Known.\n  category: Flaky\n"})
    assert first_match(project_rules(project), line).category == "flaky"
