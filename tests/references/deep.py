"""How the neural models are held to their references."""

AGREEMENTS = {}
