"""Any file as records, one a text."""

from collections.abc import Iterable

from corpora.files import conll, json_files, nested, semeval_xml, tables, token_rows, tools
from corpora.files.file import Record, UserFile
from corpora.limits import MAX_FILE_BYTES

READERS = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), json_files.read),
    **dict.fromkeys((".csv", ".tsv"), tables.read),
    **dict.fromkeys((".conll", ".conllu", ".bio", ".iob", ".iob2", ".txt"), conll.read),
    **dict.fromkeys((".parquet", ".xlsx"), tables.read_binary),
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


def _read(file: UserFile) -> Iterable[Record]:
    suffix = file.path.suffix.lower()
    reader = READERS.get(suffix)
    if suffix in _NOT_READ:
        raise file.error(_NOT_READ[suffix])
    if file.ids and reader not in (tables.read_binary, semeval_xml.read):
        # Answers may come through a pipe, or under any name.
        first = next((line for _, line in file.lines(MAX_FILE_BYTES) if line.strip()), "")
        if reader is json_files.read or (first.lstrip().startswith(("{", "[")) and not conll.is_conll(file)):
            return json_files.read(file)
        is_named_conll = reader is conll.read and suffix != ".txt"
        return conll.read(file) if is_named_conll or conll.is_conll(file) else tables.read(file)
    if reader is None and file.content is not None:
        return json_files.read(file) if file.whole().lstrip().startswith(("{", "[")) else tables.read(file)
    if reader is None:
        raise file.error(f"unknown kind of file. Give a file that ends in one of {', '.join(READERS)}.")
    return reader(file)


def records(file: UserFile) -> list[Record]:
    """The bad rows are left out, and are in `file.faults`."""
    found = token_rows.as_texts(file, list(_read(file)))
    if file.texts_only:
        return [tools.unannotated(record) for record in found]
    found = list(tools.flattened(file, found))
    nested.as_columns(file, found)
    return found
