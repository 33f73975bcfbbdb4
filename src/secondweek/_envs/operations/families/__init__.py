"""One file for each situation."""

from . import (
    account_recovery,
    cancellation,
    erasure_request,
    lost_parcel,
    offboarding,
    outage_credits,
    purchase_orders,
    refund,
    ticket_resolution,
)

FAMILIES = [
    module.family
    for module in (
        ticket_resolution,
        refund,
        lost_parcel,
        account_recovery,
        erasure_request,
        offboarding,
        purchase_orders,
        cancellation,
        outage_credits,
    )
]
