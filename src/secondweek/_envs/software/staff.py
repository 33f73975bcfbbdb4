"""Job titles, which both companies share, and where they run."""

from typing import Literal, get_args

YOU = "you"
MANAGER = "Engineering Manager"
LEAD = "Tech Lead"
STAFF = "Staff Engineer"
DEVELOPER = "Software Engineer"
TESTER = "QA Engineer"
PRODUCT = "Product Manager"
RELEASES = "Release Manager"
ON_CALL = "On-call SRE"
RELIABILITY = "SRE Lead"
DATABASES = "Database Engineer"
SECURITY = "Security Engineer"
PLATFORM = "Platform Engineer"
WEB = "Web Lead"
DATA = "Data Lead"
PARTNERS = "Partner Integrations Lead"
ASSISTANT = "AI Delivery Agent"

Region = Literal["us-east", "us-west", "eu-west", "eu-north", "ap-south", "sa-east"]
REGIONS: tuple[str, ...] = get_args(Region)
