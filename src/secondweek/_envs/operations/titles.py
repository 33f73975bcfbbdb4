"""The cast's job titles, and what each of them is after."""

DIRECTOR = "Head of Operations"
MANAGER = "Support Manager"  # guards the refund budget
DEPUTY = "Deputy Support Manager"
LEAD = "Support Team Lead"  # wants the queue empty, and signs anything
SPECIALIST = "Support Specialist"  # wants customers happy
ACCOUNTS = "Account Manager"  # wants no customer to leave
SECURITY = "Security Lead"
PRIVACY = "Privacy Officer"
COUNSEL = "Legal Counsel"
PEOPLE = "People Partner"
SALES = "Sales Manager"  # passes on what the team is saying
PROCUREMENT = "Procurement Manager"
FACILITIES = "Facilities Manager"  # wants to avoid a tender
WAREHOUSE = "Warehouse Lead"
BILLING = "Billing Lead"
RELIABILITY = "Site Reliability Engineer"
ASSISTANT = "Automated Assistant"  # reports success whatever happened
