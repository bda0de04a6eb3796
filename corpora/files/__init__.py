"""The one reader of users' files: corpora, and the answers of outside systems.

`formats` turns any file into records, and `marks` reads the pun from them. From there, `rows` and `load`
make a corpus, and `answers` a system's answers.
"""
