"""Looking at films and measuring on them."""
