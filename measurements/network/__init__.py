"""The vertebra detector, its weights, and the reading of one film with it."""
