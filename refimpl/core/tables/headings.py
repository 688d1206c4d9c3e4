"""What the usual headings of a table say about its columns."""

import re

# Each word on the left heads the first nodes of arcs, and each on the right the second.
_SOURCES = {"source", "src", "from", "sender", "follower", "citing", "origin"}
_TARGETS = {"target", "dst", "dest", "destination", "to", "receiver", "recipient", "followee"}
_TARGETS |= {"cited", "tgt"}
_USERS = {"user", "customer", "buyer", "reader", "reviewer", "listener", "viewer", "student"}
_ITEMS = {"item", "product", "movie", "film", "book", "song", "track", "artist", "article"}
_ITEMS |= {"business", "game", "course"}
# Kinds of node that are met in numbered pairs, such as protein1 and protein2.
_NODES = {"", "person", "protein", "gene", "author", "character", "actor", "team", "page", "paper"}
_NODES |= {"city"} | _USERS | _ITEMS
# Words that name a part in a relation, and not a kind of thing.
_PARTS = {"friend", "neighbour", "neighbor", "parent", "child", "manager", "opponent", "partner"}
_PARTS |= {"home", "away", "winner", "loser", "head", "tail", "left", "right", "ego", "alter"}
_PARTS |= {"start", "end", "other", "second", "von", "nach"} | _SOURCES | _TARGETS
_FILLERS = {"node", "vertex", "id", "name"}
_ROW_NUMBERS = {"", "id", "edge id", "index", "row", "no", "nr", "unnamed 0"}
_TIMES = {"timestamp", "date", "datetime", "year", "ts"}


def words(heading: str) -> list[str]:
    """Split a heading into words and numbers, in lower case.

    >>> words("FromNodeId"), words("userid2"), words(":START_ID(Person)")
    (['from', 'node', 'id'], ['user', 'id', '2'], ['source'])
    """
    if neo4j := re.fullmatch(r".*:(START|END)_ID(\(.*\))?", heading):
        return ["source" if neo4j[1] == "START" else "target"]
    untyped = re.sub(r":(int|long|float|double)$", "", heading)
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", untyped).lower()
    known = "|".join(sorted((_SOURCES | _TARGETS | _NODES | _FILLERS) - {""}))
    spaced = re.sub(rf"\b({known})(node)?(id|name)?(?![a-z])", r"\1 \2 \3", spaced)
    return re.findall(r"[^\W\d_]+|\d+", spaced)


def _meaning(heading: str) -> list[str]:
    """Return the words that tell two columns of nodes apart: `user` of `user_id`."""
    return [word for word in words(heading) if word not in _FILLERS]


def is_source(heading: str) -> bool:
    """Say whether a heading means the first node of an arc, as `from` and `SourceId` do."""
    return " ".join(_meaning(heading)) in _SOURCES


def is_target(heading: str) -> bool:
    """Say whether a heading means the second node of an arc."""
    return " ".join(_meaning(heading)) in _TARGETS


def is_arc(first: str, second: str) -> bool:
    """Say whether two headings differ only in a word for each end, as from_city and to_city do."""
    start = ["*" if word in _SOURCES else word for word in _meaning(first)]
    end = ["*" if word in _TARGETS else word for word in _meaning(second)]
    return start == end and "*" in start


def is_numbered_pair(first: str, second: str) -> bool:
    """Say whether two headings are one name with 1 and 2 after it, or with A and B."""
    one = words(first)
    two = words(second)
    return one[:-1] == two[:-1] and one[-1:] + two[-1:] in (["1", "2"], ["a", "b"])


def is_user(heading: str) -> bool:
    """Say whether a heading names people who choose things, as `customer_id` does."""
    return " ".join(_meaning(heading)) in _USERS


def is_user_and_item(first: str, second: str) -> bool:
    """Say whether one heading names people and the other the things that they choose."""
    meanings = {" ".join(_meaning(heading)) for heading in (first, second)}
    return bool(meanings & _USERS and meanings & _ITEMS)


def names_the_ends(first: str, second: str) -> bool:
    """Say whether these two headings, in this order, plainly stand over the ends of edges."""
    numbered_nodes = is_numbered_pair(first, second) and is_node_heading(first)
    return is_arc(first, second) or numbered_nodes or is_user_and_item(first, second)


def is_one_kind(first: str, second: str) -> bool:
    """Say whether two headings suggest nodes of a single kind. No heading at all does too."""
    meanings = _meaning(first), _meaning(second)
    is_letter = all(len("".join(meaning)) <= 1 for meaning in meanings)
    is_part = any(word in _PARTS for meaning in meanings for word in meaning)
    return is_letter or is_part or not all(meanings) or is_numbered_pair(first, second)


def is_node_heading(heading: str) -> bool:
    """Say whether a cell is one of the usual headings of a column of nodes."""
    *stem, last = words(heading) or [""]
    if stem and last in ("1", "2", "a", "b"):
        kind = " ".join(word for word in stem if word not in _FILLERS)
        return kind in _NODES | _SOURCES | _TARGETS
    return (
        last != "" and " ".join(_meaning(heading)) in {""} | _SOURCES | _TARGETS | _USERS | _ITEMS
    )


def is_weight(heading: str) -> bool:
    """Say whether a heading means the weight of an edge."""
    return words(heading) in (["weight"], ["weights"])


def is_time(heading: str) -> bool:
    """Say whether a heading means when something happened, as `year` and `created_at` do."""
    *stem, last = words(heading) or [""]
    if not stem:
        return last in _TIMES | {"time", "day", "when"}
    return last in _TIMES or (last in ("at", "on") and stem[-1].endswith("ed"))


def is_row_number(heading: str) -> bool:
    """Say whether a heading is one that programs put over the numbers of the rows."""
    return " ".join(words(heading)) in _ROW_NUMBERS
