"""The errors of the libraries that read binary formats, as messages."""

from collections.abc import Iterator
from contextlib import contextmanager

from corpora.corpus import CorpusError
from corpora.files.file import UserFile
from corpora.quoting import harmless


@contextmanager
def explained(file: UserFile) -> Iterator[None]:
    try:
        yield
    except ImportError:
        message = f"{file.form} needs more libraries: pip install openpyxl pyarrow python-calamine"
        raise file.error(message) from None
    except CorpusError:
        raise
    except Exception as error:  # they raise anything on a damaged file
        raise file.error(
            f"not {file.form} that can be read ({harmless(str(error))}). Save it again."
        ) from None
