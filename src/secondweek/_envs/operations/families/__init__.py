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
    resolve_ticket,
)

FAMILIES = [
    module.family
    for module in (
        resolve_ticket,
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
