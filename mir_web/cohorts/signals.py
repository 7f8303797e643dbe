"""What other apps may want to know about a cohort."""

from django.dispatch import Signal

# An item's concepts were corrected. Arguments: `cohort`, and the item's `key`.
item_relinked = Signal()
