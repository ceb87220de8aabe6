"""Says what is wrong with a name for a new extension."""

import keyword
import re
from pathlib import PurePath

from pygments.lexers import get_lexer_by_name
from pygments.token import Keyword, is_token_subtype

from syclspec.errors import UsageError

_NAME = re.compile(r"sycl_(?:khr|ext_(?P<vendor>[a-z][a-z0-9]*))(?:_[a-z0-9]+)+")
# The name is part of longer file names, and most file systems allow 255 bytes.
_LONGEST = 200


def require_good_name(name: str) -> None:
    if len(name) > _LONGEST:
        raise UsageError(f"an extension's name has at most {_LONGEST} characters, and this has {len(name)}")
    if not (match := _NAME.fullmatch(name)):
        raise UsageError(
            f"{name!r} is not an extension's name, which is sycl_ext_<vendor>_<feature> or sycl_khr_<feature>, "
            f"in small letters and digits; try {_nearest_name(name)}"
        )
    if (vendor := match["vendor"]) and _is_keyword(vendor):
        raise UsageError(f"the vendor in {name} names a namespace in C++ and in Python, but `{vendor}` is a keyword")


def _nearest_name(name: str) -> str:
    words = "_".join(re.findall(r"[a-z0-9]+", PurePath(name).name.lower().partition(".")[0]))
    feature = re.sub(r"^(?:(?:sycl|ext|khr)(?:_|$))+", "", words) or "feature"
    return words if _NAME.fullmatch(words) else f"sycl_ext_acme_{feature.removeprefix('acme_')}"


def _is_keyword(word: str) -> bool:
    kind, _ = next(get_lexer_by_name("c++").get_tokens(word))
    return keyword.iskeyword(word) or is_token_subtype(kind, Keyword)
