"""Where a patient is named outside her own record."""
