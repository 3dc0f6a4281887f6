"""Every write. Pages, the API, the receiver and the workers all come through here."""
