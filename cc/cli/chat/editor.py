"""The line editor: history, multi-line input, and completion of `/commands` and `@files`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion, ThreadedCompleter
from prompt_toolkit.document import Document
from prompt_toolkit.history import InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent

MAX_COMPLETIONS = 100


def line_editor(
    earlier: Sequence[str], commands: Mapping[str, str], files: Callable[[], list[str]]
) -> PromptSession[str]:
    keys = KeyBindings()

    @keys.add("enter")
    def send(event: KeyPressEvent) -> None:
        buffer = event.current_buffer
        if buffer.document.text_before_cursor.endswith("\\"):
            buffer.delete_before_cursor()
            buffer.newline(copy_margin=False)
        else:
            buffer.validate_and_handle()

    @keys.add("escape", "enter")
    def new_line(event: KeyPressEvent) -> None:
        event.current_buffer.newline(copy_margin=False)

    return PromptSession(
        "> ",
        multiline=True,
        prompt_continuation="  ",
        key_bindings=keys,
        history=InMemoryHistory(list(earlier)),
        completer=ThreadedCompleter(_Completer(commands, files)),
        complete_while_typing=False,
        reserve_space_for_menu=4,
    )


class _Completer(Completer):
    def __init__(self, commands: Mapping[str, str], files: Callable[[], list[str]]) -> None:
        self._commands = commands
        self._files = files

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        word = document.get_word_before_cursor(WORD=True)
        if word.startswith("/") and word == document.text_before_cursor:
            for name, about in self._commands.items():
                if name.startswith(word):
                    yield Completion(name, -len(word), display_meta=about)
        elif word.startswith("@"):
            paths = [path for path in self._files() if word[1:] in path and path.isprintable()]
            paths.sort(key=lambda path: not path.startswith(word[1:]))
            for path in islice(paths, MAX_COMPLETIONS):
                yield Completion("@" + path.replace(" ", "\\ "), -len(word))
