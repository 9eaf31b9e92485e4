import cc
from cc.cli.options import new_app, takes
from cc.cli.output.console import Console

app = new_app()


@app.command()
@takes()
def version(console: Console) -> None:
    """Print the version. (`cc --version` goes to the C compiler.)

    \b
    Example:
      cc version
    """
    console.print(f"cc-ai {cc.__version__}")
