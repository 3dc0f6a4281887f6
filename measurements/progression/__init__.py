"""A patient's history, a policy and a date in; tracked curves and alerts out. Pure functions throughout."""
