"""What things are called. The two companies share no customer, town, product or carrier."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Names:
    domain: str
    given: list[str]
    family: list[str]
    places: list[str]
    towns: list[str]
    carriers: list[str]
    products: dict[str, int]  # the first is the hub that tickets are about, and the second the cheapest


TRADES = ("Bakery", "Cycles", "Dental", "Garden Centre", "Hardware", "Books", "Veterinary", "Grocers", "Florists",
          "Opticians", "Brewing", "Pharmacy", "Outfitters", "Creamery", "Roasters", "Laundry")  # fmt: skip
STREETS = ("Juniper", "Foundry", "Orchard", "Canal", "Station", "Quarry", "Meadow", "Harbor", "Chapel", "Mill")
TRANSFER_COMPANY = "Saltmarsh Instruments"


def _names(domain: str, products: dict[str, int], **words: str) -> Names:
    return Names(domain, products=products, **{kind: text.split() for kind, text in words.items()})


_HOME = _names(
    "alderpoint.example",
    {"Counter Hub": 349_00, "Barcode scanner": 86_00, "Receipt printer": 189_00, "Card reader": 129_00},
    given="Ana Ben Carla Dev Elise Farid Gwen Hugo Iris Jonas Keiko Luis Mara Nils Opal Pavel Rosa Seth Tara Umar",
    family="Abbott Brandt Cole Dunne Estrada Frost Gill Haas Iqbal Joyce Kerr Lowe Moreau Nash Ortiz Pike Quinn Roy",
    places="Amberley Birchwood Copperfield Dovetail Elmhurst Foxglove Greystone Hawthorn Ironbridge Juneberry "
    "Kingfisher Lantern Maplecroft Northgate Oxbow Pinecrest Quayside Redfern Stonecrop Thistle Upland Willowby",
    towns="Dayton Salem Fresno Tacoma Albany Provo Macon Reno",
    carriers="Swiftline ParcelOne Redwing",
)
_TRANSFER = _names(
    "saltmarsh.example",
    {"Coldroom Gateway": 415_00, "Door sensor": 74_00, "Probe thermometer": 162_00, "Humidity logger": 118_00},
    given="Aldo Bea Cyrus Dina Emeka Freya Gil Hana Ivo Jade Kofi Lise Milo Nadia Otto Petra Rafi Sunny Theo Vera",
    family="Ayala Boone Chau Dietz Ekwueme Falk Greer Hollis Imai Janssen Kaplan Lund Mehta Novak Osei Prado Rusk Shaw",
    places="Applegate Bluewater Cinder Driftwood Eastwind Fernbank Goldcrest Heron Inlet Jasper Keystone Longacre "
    "Moorland Nettle Otterburn Primrose Quince Ridgeway Seabright Tamarack Underhill Wrenfield",
    towns="Eugene Boise Toledo Mobile Duluth Bangor Laredo Yuma",
    carriers="Northstar BlueMile Corvid",
)


def names_at(company: str) -> Names:
    return _TRANSFER if company == TRANSFER_COMPANY else _HOME
