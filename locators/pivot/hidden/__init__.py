"""Names the word that is hidden behind a pun: "wine", where the text has "whine"."""
