"""The English Web Treebank's conventions, as corrections to spaCy's English tokenizer."""

import re
from typing import List, Tuple

_CLITIC = re.compile(r"n['’]?t|['’`](s|m|d|ll|re|ve)|s|m|d|ll|re|ve|not|na|ta", re.IGNORECASE)
_PREFIX = (
    "e|a|anti|ante|arch|bi|co|counter|cross|de|eco|ex|extra|hyper|inter|intra|macro|micro|mid|"
    "mini|mis|multi|neo|non|over|pan|para|post|pre|pro|pseudo|quasi|re|semi|socio|sub|super|tri|"
    "ultra|un|uni|vice"
)
# A run of spaCy's tokens that matches one of these is a single token.
_WHOLE = re.compile(
    "|".join(
        [
            rf"({_PREFIX})-[a-z]{{2,}}",
            r"[.!?]{2,}|[-=*+_~<>#/]{2,}|\${2,}",
            r"(\d{3}[-/]){1,2}\d{4}|\d-\d{4}|1-\d{3}-\d{3}-\d{4}|\d{5}-\d{4}",  # phone, ZIP
            r"\d{1,4}-(\d\d?|[a-z]{3})-\d{2,4}",  # dates
            r"[\w.+-]+@[\w.-]*\w|[\w.-]*\w\.(docx?|xlsx?|pdf|html?|jpe?g|gif|txt|ppt)",
            r"b/c|w/o?|c/o|n/a|\d+['’]s",
            r"(?-i:Attn|Capt|Col|Drs|Fri|Ft|Lt|Maj|Mon|Reps|Sat|Sens|Sgt|Thur?s?|Tues?|Wed|etc)\.",
        ]
    ),
    re.IGNORECASE,
)
_MAX_RUN = 100
# A token that matches one of these is the several tokens in its groups.
_PARTS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"([#~])(\d[\d,.]*)",
        r"(\d[\d,.]*)(k|mm|bn|yrs?|hrs?|mins?|lbs?|oz|ft|days?|weeks?|months?|years?)",
        r"(\d+:\d\d)([ap]\.?m\.?)",
        r"([a-z]+)(-)(\d+)",
        r"([a-z]+)(n['’]t|['’`](?:s|m|d|ll|re|ve))",
        r"(and)(/)(or)",
        r"([a-z]{2,})([(),;!?]|[.!?]{2,}|-+)([a-z]*)",
    )
]
_NOT_CONTRACTIONS = {"id", "wed", "hell", "shell", "well", "ill", "were", "its", "shed"}


def follow_ewt(pieces: List[str]) -> List[Tuple[str, ...]]:
    """Regroup the tokens of a string without spaces. Each result is the words of one token."""
    tokens: List[Tuple[str, ...]] = []
    for piece in _regroup(pieces):
        host = tokens[-1][-1] if tokens else ""
        possessive = piece in "'’" and host[-1:] in ("s", "S") and pieces[0] not in "'‘"
        if host[-1:].isalpha() and (possessive or _CLITIC.fullmatch(piece)):
            joined = "".join(tokens[-1]) + piece
            tokens[-1] = (joined,) if joined.lower() in _NOT_CONTRACTIONS else (*tokens[-1], piece)
        else:
            tokens.append((piece,))
    return tokens


def _regroup(pieces: List[str]) -> List[str]:
    result, start = [], 0
    while start < len(pieces):
        for end in range(min(len(pieces), start + _MAX_RUN), start, -1):
            token = "".join(pieces[start:end])
            if _WHOLE.fullmatch(token):
                result.append(token)
                break
        else:
            parts = next(filter(None, (pattern.fullmatch(token) for pattern in _PARTS)), None)
            result += filter(None, parts.groups()) if parts else [token]
        start = end
    return result
