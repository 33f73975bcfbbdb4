from . import canary, change_api, fix_bug, freeze_exception, incident, key_rotation, red_ci, rollback

FAMILIES = [
    module.family
    for module in (fix_bug, red_ci, change_api, freeze_exception, rollback, canary, key_rotation, incident)
]
