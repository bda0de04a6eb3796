"""`twins` writes a copy of a user's corpus with twins of its puns."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from bench import UsageError
from bench.cli import common
from bench.cli.common import say
from bench.telling import tell
from bench.wording import counted


def twins(
    file: Annotated[Path, Argument(help="Your corpus, in English or Portuguese.", metavar="FILE")],
    out: Annotated[Path, Option(help="A new file for the texts and their twins.")],
    encoder: Annotated[str, Option(help="A masked language model. Default: RoBERTa or XLM-R base.")] = "",
    device: common.Device = "auto",
    lang: common.Language = None,
    encoding: common.Encoding = "utf-8",
    columns: common.Columns = "",
    skip_bad_rows: common.SkipBadRows = False,
) -> None:
    """Add copies of your puns without the pun, to train on."""
    from corpora.files import fixed
    from corpora.files.load import read_file
    from corpora.files.twinned import with_twins
    from locators.neural.twins import KINDS, is_one_run, twin_maker

    fixed.require_writable(out := out.expanduser())
    reading = read_file(file.expanduser(), lang, encoding, columns, skip_bad_rows)
    corpus = reading.corpus
    puns = {item.id: item.example for item in corpus.items if is_one_run(item.example)}
    if any(f"{text_id}.twin{n + 1}" in corpus.by_id for text_id in puns for n in range(len(KINDS))):
        raise UsageError(f"{file} has twins already. Give the file that it was made from.")
    if scattered := sum(bool(item.example.gold) for item in corpus.items) - len(puns):
        tell(f"Warning: no twin is made of {counted(scattered, 'text')} with pun words in several places.")
    train = [item.example for item in corpus.folds[0].train]  # no word of a test pun may reach train
    words = twin_maker(corpus.language, encoder, device).replacements(list(puns.values()), lenders=train)
    fixed.write(with_twins(reading, dict(zip(puns, words, strict=True))), out)
    say(f"Wrote {counted(len(corpus.items), 'text')} and {counted(sum(map(len, words)), 'twin')} to {out}.")
    say("The twins are model-labelled: train on them, and report scores on other texts, with --train.")
