"""XML from a user's files, with the limits on entities and nesting."""

from xml.etree import ElementTree

from rmsl_cli.errors import InputError
from rmsl_cli.utils.limits import NESTING, check_memory

# A parsed document takes up to this many times its size in memory.
_TREE_COPIES = 40


class _ShallowTree(ElementTree.TreeBuilder):
    def __init__(self, source: str) -> None:
        super().__init__()
        self._source = source
        self._depth = 0

    def start(self, tag: str, attributes: dict[str, str], /) -> ElementTree.Element:
        self._depth += 1
        NESTING.check(self._depth, self._source)
        return super().start(tag, attributes)

    def end(self, tag: str, /) -> ElementTree.Element:
        self._depth -= 1
        return super().end(tag)


def parse_xml(text: str, source: str) -> ElementTree.Element:
    """The root of a document."""
    # An entity can swell a few bytes to gigabytes, or stand for another file.
    if "<!ENTITY" in text:
        raise InputError(f"{source} declares XML entities, which are not read. Spell them out.")
    check_memory(_TREE_COPIES * len(text), source)
    try:
        parser = ElementTree.XMLParser(target=_ShallowTree(source))
        return ElementTree.fromstring(text.strip(), parser)
    except ElementTree.ParseError as error:
        raise InputError(f"{source} is not well-formed XML ({error}). Correct it.") from error
