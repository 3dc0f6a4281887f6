"""Single sign-on by OpenID Connect. allauth speaks the protocol; who gets in, and as what, is decided here."""
