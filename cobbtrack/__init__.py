"""What the site stands on: settings, accounts, storage and the queue. It holds no clinical logic."""
