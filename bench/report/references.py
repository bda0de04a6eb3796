"""Every work that punbench cites, by its BibTeX key. The entries of locators and corpora hold these keys.

A field that no source at hand confirms is left out, and `lacks` says so where a reader would miss it.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Reference:
    """`authors` are written "Family, Given". Braces keep a word's capitals, or a name whole, as in BibTeX.

    `more` has the other fields, by BibTeX's names.
    """

    kind: str
    authors: tuple[str, ...]
    title: str
    more: Mapping[str, str] = field(default_factory=dict)
    lacks: str = ""


_ACL = "Association for Computational Linguistics"
_SEMEVAL_2017 = "Proceedings of the 11th International Workshop on Semantic Evaluation ({SemEval}-2017)"
_EPIA = "{EPIA} Conference on Artificial Intelligence"

PUNBENCH = Reference(
    "misc",
    ("{The punbench contributors}",),
    "{punbench}: a benchmark for pun location",
    lacks="the year, and where you got it",
)

REFERENCES = {
    # Corpora
    "miller-2017-semeval": Reference(
        "inproceedings",
        ("Miller, Tristan", "Hempelmann, Christian F.", "Gurevych, Iryna"),
        "{SemEval}-2017 {Task} 7: Detection and Interpretation of {English} Puns",
        {
            "year": "2017",
            "booktitle": _SEMEVAL_2017,
            "pages": "58–68",
            "address": "Vancouver, Canada",
            "publisher": _ACL,
        },
    ),
    "inacio-2024-puntuguese": Reference(
        "inproceedings",
        (
            "Inácio, Marcio Lima",
            "Wick-Pedro, Gabriela",
            "Ramisch, Renata",
            "Espírito Santo, Luís",
            "Chacon, Xiomara S. Q.",
            "Santos, Roney",
            "Sousa, Rogério",
            "Anchiêta, Rafael",
            "Gonçalo Oliveira, Hugo",
        ),
        "{Puntuguese}: A Corpus of Puns in {Portuguese} with Micro-edits",
        {
            "year": "2024",
            "booktitle": "Proceedings of the 2024 Joint International Conference on Computational "
            "Linguistics, Language Resources and Evaluation ({LREC-COLING} 2024)",
            "pages": "13332–13343",
            "address": "Torino, Italy",
            "publisher": "ELRA and ICCL",
        },
    ),
    "sun-2022-cup": Reference(
        "inproceedings",
        ("Sun", "Narayan-Chen", "Oraby", "Gao", "Chung", "Huang", "Liu", "Peng"),
        "Context-Situated Pun Generation",
        {"year": "2022", "booktitle": "Proceedings of {EMNLP} 2022"},
        lacks="the authors' given names",
    ),
    "zangari-2025-unintended": Reference(
        "inproceedings",
        ("Zangari", "Marcuzzo", "Albarelli", "Pilehvar", "Camacho-Collados"),
        "Pun Unintended: {LLMs} and the Illusion of Humor Understanding",
        {"year": "2025", "booktitle": "Proceedings of {EMNLP} 2025"},
        lacks="the authors' given names",
    ),
    # Locators
    "vechtomova-2017-uwaterloo": Reference(
        "inproceedings",
        ("Vechtomova, Olga",),
        "{UWaterloo} at {SemEval}-2017 {Task} 7: Locating the Pun Using Syntactic Characteristics and "
        "Corpus-based Metrics",
        {"year": "2017", "booktitle": _SEMEVAL_2017},
    ),
    "gameiro-2024-sequence": Reference(
        "inproceedings",
        ("Gameiro, Patrícia", "Inácio, Marcio Lima", "Gonçalo Oliveira, Hugo", "Alves, Ana"),
        "Sequence Labeling for Pun Location and Detection in {Portuguese}",
        {
            "year": "2024",
            "booktitle": _EPIA,
            "pages": "254–266",
            "address": "Viana do Castelo, Portugal",
            "publisher": "Springer",
        },
    ),
    "zhou-2020-boating": Reference(
        "inproceedings",
        ("Zhou, Yichao", "Jiang, Jyun-Yu", "Zhao, Jieyu", "Chang, Kai-Wei", "Wang, Wei"),
        "The Boating Store Had Its Best Sail Ever: Pronunciation-attentive Contextualized Pun Recognition",
        {"year": "2020", "booktitle": "Proceedings of {ACL} 2020"},
    ),
    "anchieta-token-level": Reference(
        "misc",
        ("Anchiêta, Rafael Torres", "Santos, Roney Lira de Sales", "Moura, Raimundo Santos"),
        "Token-Level Pun Location Using Multi-Layer {BERT} with Mixture of Experts",
        lacks="the year and the venue",
    ),
    # Encoders
    "devlin-2018-bert": Reference(
        "article",
        ("Devlin, Jacob", "Chang, Ming-Wei", "Lee, Kenton", "Toutanova, Kristina"),
        "{BERT}: Pre-training of Deep Bidirectional Transformers for Language Understanding",
        {"year": "2018", "journal": "CoRR", "volume": "abs/1810.04805"},
    ),
    "liu-2019-roberta": Reference(
        "article",
        (
            "Liu, Yinhan",
            "Ott, Myle",
            "Goyal, Naman",
            "Du, Jingfei",
            "Joshi, Mandar",
            "Chen, Danqi",
            "Levy, Omer",
            "Lewis, Mike",
            "Zettlemoyer, Luke",
            "Stoyanov, Veselin",
        ),
        "{RoBERTa}: A Robustly Optimized {BERT} Pretraining Approach",
        {"year": "2019", "journal": "CoRR", "volume": "abs/1907.11692"},
    ),
    "conneau-2020-xlmr": Reference(
        "inproceedings",
        (
            "Conneau, Alexis",
            "Khandelwal, Kartikay",
            "Goyal, Naman",
            "Chaudhary, Vishrav",
            "Wenzek, Guillaume",
            "Guzmán, Francisco",
            "Grave, Edouard",
            "Ott, Myle",
            "Zettlemoyer, Luke",
            "Stoyanov, Veselin",
        ),
        "Unsupervised Cross-lingual Representation Learning at Scale",
        {
            "year": "2020",
            "booktitle": f"Proceedings of the 58th Annual Meeting of the {_ACL}",
            "pages": "8440–8451",
            "publisher": _ACL,
        },
    ),
    "souza-2020-bertimbau": Reference(
        "inproceedings",
        ("Souza, Fábio", "Nogueira, Rodrigo", "Lotufo, Roberto"),
        "{BERTimbau}: Pretrained {BERT} Models for {Brazilian} {Portuguese}",
        {
            "year": "2020",
            "booktitle": "Brazilian Conference on Intelligent Systems",
            "pages": "403–417",
            "publisher": "Springer",
        },
    ),
    "rodrigues-2023-albertina": Reference(
        "inproceedings",
        (
            "Rodrigues, João",
            "Gomes, Luís",
            "Silva, João",
            "Branco, António",
            "Santos, Rodrigo",
            "Cardoso, Henrique Lopes",
            "Osório, Tomás",
        ),
        "Advancing Neural Encoding of {Portuguese} with Transformer {Albertina} {PT}-*",
        {"year": "2023", "booktitle": _EPIA, "pages": "441–453", "publisher": "Springer"},
    ),
    "warner-2024-modernbert": Reference(
        "article",
        (
            "Warner, Benjamin",
            "Chaffin, Antoine",
            "Clavié, Benjamin",
            "Weller, Orion",
            "Hallström, Oskar",
            "Taghadouini, Said",
            "Gallagher, Alexis",
            "Biswas, Raja",
            "Ladhak, Faisal",
            "Aarsen, Tom",
            "Cooper, Nathan",
            "Adams, Griffin",
            "Howard, Jeremy",
            "Poli, Iacopo",
        ),
        "Smarter, Better, Faster, Longer: A Modern Bidirectional Encoder for Fast, Memory Efficient, and "
        "Long Context Finetuning and Inference",
        {"year": "2024", "journal": "arXiv:2412.13663"},
    ),
    "reimers-2019-sentence-bert": Reference(
        "inproceedings",
        ("Reimers, Nils", "Gurevych, Iryna"),
        "Sentence-{BERT}: Sentence Embeddings using {Siamese} {BERT}-Networks",
        {
            "year": "2019",
            "booktitle": "Proceedings of the 2019 Conference on Empirical Methods in Natural Language "
            "Processing",
            "publisher": _ACL,
        },
    ),
}

# An encoder's name on the Hugging Face Hub, and the key of its reference.
ENCODERS = {
    "google-bert/bert-base-cased": "devlin-2018-bert",
    "google-bert/bert-base-uncased": "devlin-2018-bert",
    "google-bert/bert-large-cased": "devlin-2018-bert",
    "google-bert/bert-large-uncased": "devlin-2018-bert",
    "google-bert/bert-base-multilingual-cased": "devlin-2018-bert",
    "FacebookAI/roberta-base": "liu-2019-roberta",
    "FacebookAI/roberta-large": "liu-2019-roberta",
    "FacebookAI/xlm-roberta-base": "conneau-2020-xlmr",
    "FacebookAI/xlm-roberta-large": "conneau-2020-xlmr",
    "neuralmind/bert-base-portuguese-cased": "souza-2020-bertimbau",
    "neuralmind/bert-large-portuguese-cased": "souza-2020-bertimbau",
    "answerdotai/ModernBERT-base": "warner-2024-modernbert",
    "answerdotai/ModernBERT-large": "warner-2024-modernbert",
    "sentence-transformers/all-MiniLM-L6-v2": "reimers-2019-sentence-bert",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "reimers-2019-sentence-bert",
}
