"""The steps of a merge: what two records share, and edits that can be taken back."""
