"""What is owed to people and systems outside."""
