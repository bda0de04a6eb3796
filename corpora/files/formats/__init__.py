"""Any file as records of cells. Nothing here knows of puns, or of who is asking."""

from collections.abc import Callable, Iterable

from corpora.files.file import UserFile
from corpora.files.formats import conll, delimited, json_files, parquet, semeval_xml, workbook
from corpora.files.records import Record, Wanted

Reader = Callable[[UserFile, Wanted], Iterable[Record]]

READERS: dict[str, Reader] = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), json_files.read),
    **dict.fromkeys((".csv", ".tsv"), delimited.read),
    **dict.fromkeys((".conll", ".conllu", ".bio", ".iob", ".iob2", ".txt"), conll.read),
    ".parquet": parquet.read,
    ".xlsx": workbook.read,
    ".xml": semeval_xml.read,
}
_NOT_READ = {
    ".xmi": "UIMA's XMI is not read. Export it as CoNLL 2002.",
    ".ann": "brat's standoff format is not read. Convert it to CoNLL.",
    ".spacy": "spaCy's DocBin is not read. Write each Doc with to_json(), one a line.",
    ".arrow": "Arrow is not read. Write it with to_parquet().",
    **dict.fromkeys((".xls", ".ods"), "this kind of workbook is not read. Save it as .xlsx."),
    **dict.fromkeys((".rds", ".rdata"), "R's own format is not read. Write it with write.csv."),
}


def _suffix(file: UserFile) -> str:
    suffix = file.path.suffix.lower()
    if suffix in _NOT_READ:
        raise file.error(_NOT_READ[suffix])
    return suffix


def by_suffix(file: UserFile, wanted: Wanted) -> list[Record]:
    """The bad rows are left out, and are in `file.faults`."""
    reader = READERS.get(_suffix(file))
    if reader is None:
        raise file.error(f"unknown kind of file. Give a file that ends in one of {', '.join(READERS)}.")
    return list(reader(file, wanted))


def by_content(file: UserFile, wanted: Wanted) -> list[Record]:
    """For what comes through a pipe, or under a name that says little."""
    suffix = _suffix(file)
    if suffix in READERS and suffix not in (".csv", ".tsv", ".txt"):
        reader = READERS[suffix]
    elif file.content.startswith(b"PAR1"):
        reader = parquet.read
    elif file.content.startswith(b"PK\x03\x04"):
        reader = workbook.read
    elif conll.is_conll(file, wanted):
        reader = conll.read
    elif file.text.lstrip().startswith(("{", "[")):
        reader = json_files.read
    else:
        reader = delimited.read
    return list(reader(file, wanted))
