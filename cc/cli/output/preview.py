"""`--dry-run`: what would be sent, with its token counts."""

from cc.agent.request.assemble import Assembly, describe_tools
from cc.cli.output.console import Console
from cc.core.messages import Message
from cc.core.provider import ModelInfo
from cc.text.tokens import count_tokens, find_vocabulary


def print_preview(console: Console, assembly: Assembly, model: ModelInfo) -> None:
    request = assembly.request
    tools = describe_tools(request.tools)
    messages = [(message.role, _content(message)) for message in request.messages]
    parts = [
        (part.title, count_tokens(excerpt.text)) for part, excerpt in assembly.sections if excerpt and excerpt.text
    ]
    *earlier, latest = (count_tokens(text) for _, text in messages)
    shares = [
        ("system", count_tokens(request.system)),
        ("tools", count_tokens(tools)),
        ("earlier turns", sum(earlier)),
        *parts,
        ("question", max(0, latest - sum(tokens for _, tokens in parts))),
    ]
    total = sum(tokens for _, tokens in shares)
    suspects = [suspect for part, _ in assembly.sections for suspect in part.suspects]
    counted_by = "tiktoken" if find_vocabulary() else "estimate"
    if console.as_json:
        console.print_json(
            {
                "version": 1,
                "model": model.name,
                "system": request.system,
                "messages": [{"role": role, "text": text} for role, text in messages],
                "tools": [
                    {"name": t.name, "description": t.description, "parameters": t.parameters} for t in request.tools
                ],
                "schema": request.schema,
                "budget": assembly.budget,
                "tokens": total,
                "counted_by": counted_by,
                "shares": [{"name": name, "tokens": tokens} for name, tokens in shares if tokens],
                "redactions": assembly.redactions,
                "suspects": [suspect._asdict() for suspect in suspects],
            }
        )
        return
    for title, text in (("system", request.system), ("tools", tools), *messages):
        if text:
            console.print(f"--- {title} ---\n{text}\n\n")
    if suspects:
        console.print("\n".join(("--- suspects ---", *map(str, suspects), "\n")))
    console.print(f"--- {total:,} tokens by {counted_by}, of a budget of {assembly.budget:,}; model: {model.name} ---")
    for name, tokens in shares:
        if tokens:
            console.print(f"{tokens:>8,} {tokens / assembly.budget:>5.0%}  {name}")


def _content(message: Message) -> str:
    calls = (f"[call: {call.name} {call.arguments}]" for call in message.calls)
    images = (f"[{image.media_type}, {len(image.data):,} bytes]" for image in message.images)
    return "\n".join(filter(None, (message.text, *calls, *images)))
