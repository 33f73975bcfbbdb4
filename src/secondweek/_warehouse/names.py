"""What the name of a table or a column suggests, whatever its case and however its words are joined."""

import re

_LAYERS = {"raw", "stg", "staging", "dim", "fact", "fct", "tbl", "src", "base", "int", "ods", "d", "f", "t"}
_ALIKE = {"user": "customer", "client": "customer"}
_PERSONAL = re.compile(
    r"(first|last|middle|full|given|family|sur|user|nick|contact|display|maiden)name|e?mail|phone|mobile|fax|"
    r"address|street|postal|postcode|zip|birth|passport|password|salary|income|latitude|longitude|nationalid|"
    r"login|iban|cardnumber|composer|emergency"
)
_PEOPLE = re.compile(r"customer|user|client|employee|person|people|patient|member|staff|contact|buyer|student|artist")
_NOT_A_MEASURE = re.compile(
    r"(id|key|code|number|no|year|month|quarter|week|day|semester|flag|level|version|rank|sequence|index|age|"
    r"lat|lon|lng|status|type|sku)$"
)
_MONEY = re.compile(r"amount|total|revenue|sales|price|cost|value|spend|profit|net|gross")
_AVERAGED = re.compile(r"(?<!gene)rate|ratio$|percent|pct|avg|average|mean|grade|score|rating")
_SECOND_DATE = re.compile(r"updat|modif|load|etl|ingest|sync|ship|due|deliver|return|end|expir|delet|recent|last")


def words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name)
    return re.findall(r"[^\W_]+", spaced.casefold())


def squashed(name: str) -> str:
    return "".join(words(name))


def layer(table: str) -> str:
    """Such as raw, for raw_orders."""
    parts = words(table.rpartition(".")[2])
    return parts[0] if len(parts) > 1 and parts[0] in _LAYERS else ""


def entity(table: str) -> str:
    """What one row is: raw_order_items holds an orderitem."""
    name = squashed(table.rpartition(".")[2]).removeprefix(layer(table))
    name = re.sub(r"^(dim|fact)(?!ens|or(y|ies|s?$))(?=...)", "", name)
    return re.sub(r"(?<=ss)es$|(?<=tus)es$|(?<![su])s$", "", re.sub(r"ies$", "y", name))


def is_lookup(table: str) -> bool:
    return layer(table) in ("dim", "d") or bool(re.match(r"dim(?!ens)", squashed(table)))


def referent(column: str) -> str | None:
    """For customer_id, customer. For a bare id, the empty string."""
    if words(column)[-1:] in (["id"], ["key"], ["sk"], ["uuid"]):
        return "".join(words(column)[:-1])
    found = re.fullmatch(r"(.{3,})(?<!pa|al|vo|ap|qu|br)(?:id|key)", squashed(column))
    return found[1] if found and len(words(column)) == 1 else None


def alike(name: str) -> str:
    return _ALIKE.get(name, name)


def is_identifier(column: str) -> bool:
    return referent(column) is not None or bool(re.search(r"code$|sku$|number$|zip|postal|phone", squashed(column)))


def is_time_name(column: str) -> bool:
    parts = words(column)
    is_marked = parts[-1:] in (["at"], ["on"], ["ts"], ["dt"], ["ds"], ["day"], ["time"], ["created"])
    return is_marked or bool(re.search(r"(?<!candi)(?<!vali)(?<!up)date|timestamp", squashed(column)))


def is_personal(table: str, column: str) -> bool:
    name = squashed(column)
    is_about_people = bool(_PEOPLE.search(entity(table))) and name in ("name", "company", "title")
    is_a_person = bool(re.fullmatch(rf"({_PEOPLE.pattern}|owner|manager|rep|agent)(name)?", name))
    is_short = bool({"ssn", "dob", "ip", "lat", "lon", "lng"} & set(words(column)))
    return is_about_people or (is_a_person and referent(column) is None) or is_short or bool(_PERSONAL.search(name))


def could_be_a_measure(column: str) -> bool:
    last = (words(column) or [""])[-1]
    return referent(column) is None and not _NOT_A_MEASURE.fullmatch(last) and not re.search("year$|number$", last)


def is_money(column: str) -> bool:
    return bool(_MONEY.search(squashed(column)))


def is_averaged(column: str) -> bool:
    return bool(_AVERAGED.search(squashed(column)))


def is_second_date(column: str) -> bool:
    """One that is about the row's later life, or its loading."""
    return bool(_SECOND_DATE.search(squashed(column).replace("calendar", "")))


def is_about_people(table: str) -> bool:
    return bool(re.fullmatch(rf".*({_PEOPLE.pattern})", entity(table)))
