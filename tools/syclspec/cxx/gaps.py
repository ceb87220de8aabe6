"""Valid C++ that tree-sitter-cpp 0.23 rejects, too rare to look for until a listing is about to be reported.

Each row is as in `notation`: a piece of text that must be present, what to find, and what the grammar is given in its
place. That may repeat the row's groups, and is never longer. A row takes little, so that a fault next to it is found.
"""


def _nested(opener: str, closer: str) -> str:
    """A pair of brackets and what they hold, within one statement and to a depth of four."""
    other, pattern = rf"[^{opener}{closer};]", ""
    for _ in range(4):
        pattern = rf"{opener}(?:{other}{pattern and '|'}{pattern})*+{closer}"
    return pattern


_ROUND, _SQUARE, _CURLY, _ANGLE = _nested(r"\(", r"\)"), _nested(r"\[", r"\]"), _nested(r"\{", r"\}"), _nested("<", ">")
_NAME = rf"(?:::)?\w++(?:{_ANGLE})?(?:::(?:template +)?\w++(?:{_ANGLE})?)*+"
_CV = r"(?:\s*+\b(?:const|volatile)\b)*+"
# Its one group is the name.
_TYPE = rf"{_CV}\s*+(?:typename +|(?:(?:un)?signed|long|short) +(?=\w))*+({_NAME}){_CV}"
_POINTERS = rf"(?:\s*+[*&]{_CV})*+"
_LAMBDA = rf"(?<![\w\])]){_SQUARE}(?<!operator \[\])(?:\s*+{_ANGLE})?"
_SPECIFIER = r"\s*+\b(?:static|mutable|constexpr|consteval)\b"
_OPERATOR = r"operator\b *(?:\(\)|\[\]|[-+*/%^&|~!=<>,]{1,3}|[\w:]+[ *&]*)"

GAPS = (
    # Statements.
    ("consteval", r"\bif(\s+|\s*+!\s*+|\s+not\s+)consteval(?=\s*\{)", r"if\1(_)"),
    ("(_)", r"(?<=\bif)\s*+(?:!|not)(?=\s*\(_\))", ""),
    ("using ", rf"(?<=\()using +\w+ *={_TYPE}{_POINTERS}(?=;)", "_ _"),
    (":", r"([;{}]\s*+(?!public|private|protected|default)\w++):(?=\s*\})", r"\1;"),
    ("co_yield", r"\bco_yield(?=\s*\{)", "return"),
    ("throw", r"(?:(?<=[?:] )|(?<=\())throw(?= +[\w\"])", ""),
    ("_Pragma", rf"\b_Pragma *{_ROUND}", ""),
    # Expressions.
    ("...[", r"(?<=\w)\.{3}\[\w+\]", ""),
    ("...", r"([-+*/%^&|]?=|\.\*|->\*) *\.{3} *\1", "+"),
    ("...", r"\b(?:and|or|xor|bitand|bitor) *\.{3}(?=\))", ""),
    ("->*", r"(?<=[\w) ])(?<!operator)(?<!operator )->\*", "."),
    (".", r"([{,]\s*+)\.(?=\w+\{)", r"\1"),
    ("(", r"\b(?:(?:typeid|va_arg)\([^()]*\)|decltype\([^()]*\)(?=\{))", "_"),
    ("decltype", rf"\bdecltype(?=\((?:[^(),;]|{_ROUND})*+,)({_ROUND})", r"_<_\1>"),
    ("operator", rf"(?:(?<=\.)|(?<=->)){_OPERATOR}(?= *\()", "_"),
    ("::~", rf"(?:(?<=\.)|(?<=->)){_NAME}::(?=~)", ""),
    ("typename ", rf"\btypename +(?=\w+(?:{_ANGLE})?::){_NAME}(?=[{{(])", "_"),
    ("new", rf"(?<!operator )\bnew\b(?: *{_ROUND})?(?= *\w){_TYPE}{_POINTERS}(?:\[\])?", r"new \1"),
    ("\\", r"\\[uxoN]\{[^{}\n]*\}", r"\\n"),
    ("<{", r"(?<=\w<)\{[^{};]*\}(?=[,>])", "_"),
    # Lambdas.
    ("[", rf"(?<![\w\])])\[(?:[^][;]{{0,200}}?, *)?&?\w+(?:{_CURLY}|{_ROUND})[^][;]{{0,200}}\](?=\s*[({{<a-z-])", "[]"),
    ("]", rf"({_LAMBDA}\s*+{_ROUND})(?:{_SPECIFIER})++", r"\1"),
    (
        "]",
        rf"({_LAMBDA})(?=\s*[a-z-])(?:{_SPECIFIER})*+(?:\s*noexcept)?(?:\s*->{_TYPE}{_POINTERS})?(?=\s*[{{(])",
        r"\1",
    ),
    # Parameters.
    ("this", r"(?<=[(\]])\s*+this(?=\s+(?!and\b|or\b)[\w:])", ""),
    ("...", rf"((?:\*{_CV}|\(&&?)) *\.{{3}}(?= *\w)|(\*{_CV})\.{{3}}(?=[,)])", r"\1\2"),
    ("{", rf"(?<==)(\s*+){_CURLY}(?=\s*[,)])", r"\1_"),
    (
        "=",
        rf"(\b(?:typename|class)\b *\w* *=\s*+)(?!decltype){_TYPE}{_POINTERS}(?: *{_ROUND}| *{_SQUARE})*+(?=\s*[,>])",
        r"\1\2",
    ),
    ("(*)", rf"\(\*\)(?={_ROUND}(?: noexcept)? *=)", " _"),
    ("requires", r"(?<=[{;])(\s*+)requires(?=\s*[!(])", r"\1"),
    # Declarations.
    ("delete(", r'(?<=delete)\("[^"\n]*"\)(?=;)', ""),
    ("__attribute__", rf"\b__attribute__ *{_ROUND}", ""),
    ("using ", rf"\busing +(?:typename +{_NAME}|(?:\w++(?:{_ANGLE})?::)++{_OPERATOR})(?:\.{{3}})?;", ""),
    ("->", rf"\b(?:explicit(?:{_ROUND})? +)?(\w++)({_ROUND})\s*+-> *\1{_ANGLE}(?=\s*;)", r"_ _\2"),
    ("friend", r"\b(?:(?:inline|constexpr|consteval)\s+){1,2}(?=friend\b)", ""),
    ("extern template", r"\bextern(?= template\b)", ""),
    (":", r"(\b(?:int|unsigned|bool|char|short|long|\w+_t)\b +\w+) *: *\w+(?= *(?:=[^=]|\{))", r"\1"),
    (":", r"\b(int|unsigned|bool|char|short|long|\w+_t) *: *\d+(?=;)", r"\1 _"),
    ("enum", r"(?<=\benum) *: *[\w: ]{1,60}(?=\s*\{)", ""),
    ("decltype", rf"([:,](?: *\b(?:public|protected|private|virtual)\b)* *)decltype{_ROUND}(?=\s*[{{,])", r"\1_"),
)
