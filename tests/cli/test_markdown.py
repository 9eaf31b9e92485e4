import re

from hypothesis import given, settings
from hypothesis import strategies as st

from cc.cli.output.markdown import MarkdownRenderer

ANSWER = """## The cause

The **linker** cannot find `sqrt`, because *libm* is not named on the command line. See [the manual](https://a.test/m).

1. Add the library, which must come after every object file that uses it:
   ```sh
   cc -o root main.c -lm   # a comment that is far longer than the forty columns of this screen
   ```
- keeps `__init__`, __init__, 2**8, *args and C:\\temp\\_x as they are
> A quotation that is long enough to be broken between two of its words.

| Flag | Cost |
|---|---:|
| `-lm` | 1 |
| 数学 | 200 |

---
"""


def rendered(*pieces, width=40):
    renderer = MarkdownRenderer(lambda: width)
    return "".join(map(renderer.feed, pieces)) + renderer.finish()


def plain(text):
    return re.sub(r"\x1b\[[\d;]*m", "", text)


def test_an_answer_is_laid_out_for_the_screen(snapshot):
    assert plain(rendered(ANSWER)) == snapshot
    assert plain(rendered(*ANSWER)) == plain(rendered(ANSWER))


def test_code_has_several_colours_and_is_otherwise_untouched():
    code = 'def f(**k):\n\t"""One\n\t# two"""\n\treturn 1  # | `x` \n\n'
    shown = rendered(f"```python\n{code}```")
    assert plain(shown) == code
    assert len(set(re.findall(r"\x1b\[3\dm", shown))) >= 3


def test_words_appear_before_their_line_has_ended():
    assert plain(MarkdownRenderer(lambda: 80).feed("It is the **lin")) == "It is the"


def test_an_entity_cannot_spell_a_control_character():
    assert plain(rendered("`a` &#27;[2J &#x9b;")) == "a &#27;[2J &#x9b;\n"


@given(st.lists(st.sampled_from(["#", " ", "`", "```\n", "*", "**", "\n", "word", "|", "-", "1.", ">", "[", "]"])))
def test_no_word_is_lost_or_broken_however_it_is_cut(pieces):
    text = "".join(pieces)
    if not re.search(r"```+ *\S", text):  # A fence's language is not shown.
        assert plain(rendered(*pieces, width=200)).count("word") == text.count("word")


def test_a_diff_with_no_fence_stays_as_it_is():
    diff = "--- a/x\n+++ b/x\n@@ -1 +1 @@\n # keep\n-    return `a` **b**\n+ * c\n"
    assert plain(rendered(*diff, "\nSo **it** is.")) == f"{diff}\nSo it is.\n"


# Each piece of Markdown, with the characters that the screen must show for it.
CODE = [
    *("build/*/*.o", "rows*cols*4", "**/*.py", "src/**/a/**", "*.c", "*args,", "**kwargs", "a**2", "(char*)p*2", "x*"),
    *("*cache*", '"**b**"'),
    *(
        "table[key](value)",
        "[1](2)",
        "__init__",
        "_a_",
        "C:\\x\\*",
        "&amp;",
        "<b>",
        "#include",
        ">=",
        ">>>",
        "~~~^^^",
        "a|b",
    ),
]
SPANS = [
    *((text, text) for text in CODE if text != "x*"),
    *((f"`{text}`", text) for text in CODE),
    *((f"**a {text} b**", f"a{text}b") for text in CODE if "**" not in text),
    ("*so very*", "*sovery*"),
    ("[page](https://a.test/é_x_)", "page(https://a.test/é_x_)"),
]
LINE_STARTS = [("", ""), ("- ", "-"), ("+ ", "+"), ("* ", "•"), ("2. ", "2."), ("> ", "│"), ("## ", ""), ("  - ", "-")]
FENCES = [("", "", ""), ("- ", "  ", "-"), ("1. ", "   ", "1."), ("> ", "> ", ""), ("   ", "   ", "")]


@st.composite
def blocks(draw):
    if draw(st.booleans()):
        parts = [draw(st.sampled_from(LINE_STARTS)), *draw(st.lists(st.sampled_from(SPANS), min_size=1, max_size=5))]
        if sum(text.count("**") for text, _ in parts) > 2:  # Two such runs can really be read as one span.
            parts = parts[:2]
        return parts[0][0] + " ".join(text for text, _ in parts[1:]), "".join(shown for _, shown in parts)
    opening, margin, marker = draw(st.sampled_from(FENCES))
    lines = draw(
        st.lists(st.sampled_from([*CODE, "# make install", "- a", "> b", "---", "| c |", "**d**"]), max_size=4)
    )
    return "\n".join((f"{opening}```sh", *(margin + line for line in (*lines, "```")))), marker + "".join(lines)


@settings(max_examples=5 * settings().max_examples)
@given(st.lists(blocks(), max_size=4), st.integers(1, 40))
def test_rendering_drops_nothing_but_markup(drawn, size):
    text = "".join(f"{block}\n" for block, _ in drawn)
    shown = plain(rendered(*(text[at : at + size] for at in range(0, len(text), size)), width=500))
    assert "".join(shown.split()) == "".join("".join(expected for _, expected in drawn).split())
